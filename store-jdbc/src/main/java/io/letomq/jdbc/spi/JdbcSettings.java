package io.letomq.jdbc.spi;

import io.letomq.core.settings.Setting;
import io.letomq.migrations.schema.Schema;

/** The keys under {@code store} when its type is jdbc. */
public final class JdbcSettings {
  /** What an empty {@link #URL} stands for. */
  public static final String DEFAULT_URL = "jdbc:h2:file:data/h2/leto";

  public static final Setting<String> URL =
      Setting.text(
          "url",
          "",
          "jdbc:postgresql://HOST/DATABASE, the same with mariadb or mysql, or jdbc:h2:file:PATH; empty is embedded H2 in data/h2.");
  public static final Setting<String> USER = Setting.text("user", "", "The database role.");
  public static final Setting<String> PASSWORD = Setting.secret("password", "The role's password.");
  public static final Setting<String> PASSWORD_FILE =
      Setting.text(
          "password-file",
          "",
          "In place of password: a file that holds it, and is read again for each connection.");
  public static final Setting<String> SCHEMA =
      Setting.of(
          "schema",
          "leto",
          "The schema that holds this store. Brokers share a database by taking one each.",
          Schema::checkedName);
  public static final Setting<Long> OLD_SNAPSHOT_WARNING =
      Setting.millis(
          "old-snapshot-warning",
          "2m",
          "Warns when something has kept vacuum from freeing rows for this long; -1 is never.");

  private JdbcSettings() {}
}
