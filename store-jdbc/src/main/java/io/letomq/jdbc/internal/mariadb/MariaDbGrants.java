package io.letomq.jdbc.internal.mariadb;

import static java.util.stream.Collectors.joining;

import io.letomq.jdbc.spi.Grants;
import io.letomq.migrations.schema.Schema;
import java.util.ArrayList;
import java.util.List;

/** Grants to accounts, each written as USER or USER@HOST, or to roles. */
final class MariaDbGrants implements Grants {
  private static final String INTERNAL = "store_";

  private final String database;
  private final List<String> parts = new ArrayList<>();

  MariaDbGrants(String database) {
    this.database = database;
  }

  @Override
  public Grants brokers(List<String> roles) {
    return part(
        "Brokers",
        grant("select, insert, update, delete on", MariaDbSchema.objects("table"), roles)
            + grant("select on", MariaDbSchema.objects("view"), roles)
            + grant("select on", List.of(Schema.GUEST_HISTORY), roles));
  }

  @Override
  public Grants readers(List<String> roles, List<String> queues) {
    refuseLimit("--read-from", queues);
    List<String> views =
        MariaDbSchema.objects("view").stream().filter(view -> !view.startsWith(INTERNAL)).toList();
    return part("Readers", grant("select on", views, roles));
  }

  @Override
  public Grants senders(List<String> roles, List<String> addresses) {
    refuseLimit("--send-to", addresses);
    return part(
        "Senders",
        grant("execute on procedure", List.of("send", "send_with", "send_bytes"), roles));
  }

  @Override
  public Grants consumers(List<String> roles, List<String> queues) {
    refuseLimit("--consume-from", queues);
    return part("Consumers", grant("execute on procedure", List.of("acknowledge"), roles));
  }

  @Override
  public String script() {
    return String.join("\n", parts);
  }

  private Grants part(String title, String statements) {
    if (!statements.isEmpty()) parts.add("-- " + title + "\n" + statements);
    return this;
  }

  private static void refuseLimit(String option, List<String> patterns) {
    if (patterns.isEmpty()) return;
    throw new IllegalArgumentException(
        option
            + " is not offered on MariaDB and MySQL. Grant a view or a procedure of your own that names the queues");
  }

  private String grant(String privileges, List<String> objects, List<String> roles) {
    if (roles.isEmpty()) return "";
    String accounts = roles.stream().map(MariaDbGrants::account).collect(joining(", "));
    return objects.stream()
        .map(
            object ->
                "grant %s %s.%s to %s;\n"
                    .formatted(privileges, MariaDbSql.quoted(database), object, accounts))
        .collect(joining());
  }

  private static String account(String name) {
    if (name.equalsIgnoreCase("public"))
      throw new IllegalArgumentException("'public' would give these rights to everybody");
    int at = name.lastIndexOf('@');
    // An empty user is anybody.
    if (name.isEmpty() || at == 0 || name.chars().anyMatch(Character::isISOControl))
      throw new IllegalArgumentException("an account is USER or USER@HOST, in printable text");
    return at < 0
        ? MariaDbSql.quoted(name)
        : MariaDbSql.quoted(name.substring(0, at))
            + "@"
            + MariaDbSql.quoted(name.substring(at + 1));
  }
}
