package io.letomq.jdbc.internal.mariadb;

import static io.letomq.jdbc.spi.Finding.Severity.ERROR;
import static io.letomq.jdbc.spi.Finding.Severity.NOTE;
import static io.letomq.jdbc.spi.Finding.Severity.WARNING;

import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Finding;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks at a server and a database as the broker's account sees them, and changes nothing. */
final class MariaDbChecks {
  /** The largest record. Longer texts of statements are sent in pieces. */
  private static final long LEAST_PACKET_BYTES = 16 * 1024 * 1024;

  private static final int SPARE_CONNECTIONS = 9;
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+).*");

  private final Connection connection;
  private final Schema schema;
  private final Map<String, String> variables = new HashMap<>();
  private final List<Finding> findings = new ArrayList<>();

  MariaDbChecks(Connection connection, Schema schema) throws SQLException {
    this.connection = connection;
    this.schema = schema;
    for (List<String> row : MariaDbSql.rows(connection, "show global variables"))
      variables.put(row.get(0), row.get(1));
  }

  /** For the line that a broker logs when it takes the store. */
  String durability() {
    return "%s %s, synced at each commit, semi-synchronous replication %s"
        .formatted(
            isMariaDb() ? "MariaDB" : "MySQL",
            get("version").replaceFirst("-.*", ""),
            isSemiSynchronous() ? "on" : "off");
  }

  /** With an error among these, no broker starts. */
  List<Finding> ofFitness() throws SQLException {
    checkServer();
    checkDurability();
    checkTables();
    return findings;
  }

  List<Finding> all(long oldSnapshotMs) throws SQLException {
    ofFitness();
    if (!get("read_only").equals("OFF"))
      add(
          Check.DATABASE,
          ERROR,
          "The server has read_only on, so the broker waits. Give store.url the primary.");
    checkVersionAndRights();
    checkReplication();
    checkRoom();
    checkTransactions(oldSnapshotMs);
    return findings;
  }

  private void checkServer() {
    Matcher version = VERSION.matcher(get("version"));
    if (version.matches()
        && Integer.parseInt(version.group(1)) * 100 + Integer.parseInt(version.group(2))
            < (isMariaDb() ? 1011 : 804)) {
      add(
          Check.DATABASE,
          ERROR,
          "The server is at %s. Leto needs MariaDB 10.11 or MySQL 8.4, or later."
              .formatted(get("version")));
    }
    if (number("max_allowed_packet") < LEAST_PACKET_BYTES)
      mend(
          Check.DATABASE,
          ERROR,
          "max_allowed_packet",
          LEAST_PACKET_BYTES,
          "a large message would not fit");
    if (number("innodb_page_size") < 16384)
      add(
          Check.DATABASE,
          ERROR,
          "With an innodb_page_size below 16k, an index cannot hold the longest names. Use another server.");
    if (hasBinlog() && get("binlog_format").equals("STATEMENT"))
      mend(
          Check.DATABASE,
          ERROR,
          "binlog_format",
          "'ROW'",
          "the server cannot log the broker's transactions");
  }

  private void checkDurability() throws SQLException {
    String loss = "a power cut can lose confirmed messages";
    if (!Set.of("1", "3").contains(get("innodb_flush_log_at_trx_commit")))
      mend(Check.DURABILITY, ERROR, "innodb_flush_log_at_trx_commit", 1, loss);
    // Recovery rolls back what is not in the binary log.
    if (hasBinlog() && number("sync_binlog") != 1)
      mend(Check.DURABILITY, ERROR, "sync_binlog", 1, loss);
    if (get("innodb_flush_method").matches("(?i)nosync|littlesync"))
      add(
          Check.DURABILITY,
          ERROR,
          "With this innodb_flush_method, %s. Remove the setting.".formatted(loss));
    if (status("Innodb_redo_log_enabled").equals("OFF"))
      add(
          Check.DURABILITY,
          ERROR,
          "With the redo log disabled, a crash loses the whole database.",
          "alter instance enable innodb redo_log");
    if (get("innodb_doublewrite").equals("OFF"))
      add(
          Check.DURABILITY,
          WARNING,
          "With innodb_doublewrite off, a power cut can corrupt a table, unless the disk writes pages whole.");
  }

  private void checkTables() throws SQLException {
    if (!schema.has(connection, Schema.GUEST_HISTORY)) {
      List<String> taken = MariaDbSql.column(connection, MariaDbSchema.namesInUse());
      // Another node may have begun to make the store meanwhile.
      if (!taken.isEmpty() && !schema.has(connection, Schema.GUEST_HISTORY)) {
        add(
            Check.SCHEMA,
            ERROR,
            "The database already has %s, which the store would replace. Give the store a database of its own, or let this account read %s."
                .formatted(String.join(", ", taken), Schema.GUEST_HISTORY));
      }
      return;
    }
    String others =
        "select table_name from information_schema.tables where table_schema = database() and engine <> 'InnoDB'";
    List<String> own = MariaDbSchema.objects("table");
    for (String table : MariaDbSql.column(connection, others)) {
      if (!own.contains(table)) continue;
      add(
          Check.DURABILITY,
          ERROR,
          "The table %s is not InnoDB's, so a crash can lose or tear a commit.".formatted(table),
          "alter table %s engine = InnoDB".formatted(table));
    }
  }

  private void checkVersionAndRights() throws SQLException {
    int version = schema.version(connection);
    if (version == 0) {
      add(
          Check.SCHEMA,
          NOTE,
          "This account sees no store here. The first broker makes one if it may, and so does 'leto db migrate'.");
      return;
    }
    if (version != schema.latest()) {
      add(
          Check.SCHEMA,
          version > schema.latest() ? ERROR : WARNING,
          "The store is at version %d, and this release uses %d."
              .formatted(version, schema.latest()));
      return;
    }
    List<String> lacking = new ArrayList<>();
    for (String table : MariaDbSchema.objects("table")) {
      String column = firstColumnOf(table);
      String uses =
          "prepare s from 'insert into %1$s (%2$s) select %2$s from %1$s'; prepare s from 'update %1$s set %2$s = %2$s'; prepare s from 'delete from %1$s'";
      if (column.isEmpty() || isForbidden(uses.formatted(table, column))) lacking.add(table);
    }
    for (String view : MariaDbSchema.objects("view")) {
      if (isForbidden("select 1 from " + view + " limit 0")) lacking.add(view);
    }
    if (!lacking.isEmpty()) {
      add(
          Check.RIGHTS,
          ERROR,
          "This account lacks rights on %s. Apply what 'leto db grants --broker ACCOUNT' prints."
              .formatted(String.join(", ", lacking)));
    }
  }

  private String firstColumnOf(String table) throws SQLException {
    return String.join(
        "",
        MariaDbSql.column(
            connection,
            "select column_name from information_schema.columns where table_schema = database() and table_name = ? and ordinal_position = 1",
            table));
  }

  private boolean isForbidden(String statements) throws SQLException {
    try {
      MariaDbSql.execute(connection, statements);
      return false;
    } catch (SQLException error) {
      // Any other refusal, as of a read-only server, comes after the check of rights.
      if (connection.isClosed()) throw error;
      return MariaDbErrors.classify(error) == Dialect.Fault.FORBIDDEN;
    }
  }

  private void checkReplication() {
    if (!hasBinlog()) return;
    String text =
        isSemiSynchronous()
            ? "If no replica answers within the semi-synchronous timeout, the server confirms commits alone. A failover can then lose them, so set that timeout as high as it goes."
            : "Any replica is asynchronous, so a failover to it can lose confirmed messages. Semi-synchronous replication prevents that.";
    add(Check.REPLICATION, NOTE, text);
    if (isSemiSynchronous() && get("rpl_semi_sync_master_wait_point").equals("AFTER_COMMIT"))
      mend(
          Check.REPLICATION,
          WARNING,
          "rpl_semi_sync_master_wait_point",
          "'AFTER_SYNC'",
          "a message can be read before any replica has it");
  }

  private void checkRoom() throws SQLException {
    long used = Long.parseLong(status("Threads_connected"));

    if (number("max_connections") - used < SPARE_CONNECTIONS)
      mend(
          Check.ROOM,
          WARNING,
          "max_connections",
          used + 2 * SPARE_CONNECTIONS,
          "a pair of brokers may find no connection");
  }

  private void checkTransactions(long oldSnapshotMs) throws SQLException {
    String old =
        "set time_zone = 'SYSTEM'; select trx_mysql_thread_id from information_schema.innodb_trx where trx_started < now() - interval ? second";
    try {
      for (String session : MariaDbSql.column(connection, old, Math.max(1, oldSnapshotMs / 1000))) {
        add(
            Check.SNAPSHOTS,
            WARNING,
            "The session %s has an old transaction, which may keep InnoDB from freeing consumed messages."
                .formatted(session),
            "kill " + session);
      }
    } catch (SQLException error) {
      if (MariaDbErrors.classify(error) != Dialect.Fault.FORBIDDEN) throw error;
      add(Check.SNAPSHOTS, NOTE, "This check was skipped: it needs the right PROCESS.");
    }
  }

  private void mend(
      Check check, Finding.Severity severity, String variable, Object value, String harm) {
    add(
        check,
        severity,
        "With %s = %s, %s. Change it in the server's configuration file too."
            .formatted(variable, get(variable), harm),
        "set global %s = %s".formatted(variable, value));
  }

  private void add(Check check, Finding.Severity severity, String text, String... sql) {
    findings.add(new Finding(check, severity, text, List.of(sql)));
  }

  private boolean isMariaDb() {
    return get("version").contains("MariaDB");
  }

  private boolean hasBinlog() {
    return get("log_bin").equals("ON");
  }

  private boolean isSemiSynchronous() {
    return get("rpl_semi_sync_master_enabled").equals("ON")
        || get("rpl_semi_sync_source_enabled").equals("ON");
  }

  /** Empty if this server has no such status. */
  private String status(String name) throws SQLException {
    List<List<String>> rows = MariaDbSql.rows(connection, "show global status like ?", name);
    return rows.isEmpty() ? "" : rows.get(0).get(1);
  }

  private long number(String variable) {
    return Long.parseLong(get(variable));
  }

  private String get(String variable) {
    return variables.getOrDefault(variable, "");
  }
}
