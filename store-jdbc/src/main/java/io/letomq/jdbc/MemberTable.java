package io.letomq.jdbc;

import io.letomq.core.cluster.MemberRegister;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.Dialects;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.schema.Schema;
import java.nio.file.Path;

/**
 * The table in which a cluster's members find each other. It has a schema of its own, since each
 * member's store has another, or is not in a database at all.
 */
public final class MemberTable {
  public static final Setting<String> URL =
      Setting.text(
          "url",
          "",
          "jdbc:postgresql://HOST/DATABASE. Without one, the store's url, user and password are used.");
  public static final Setting<String> USER = JdbcSettings.USER;
  public static final Setting<String> PASSWORD = JdbcSettings.PASSWORD;
  public static final Setting<String> PASSWORD_FILE = JdbcSettings.PASSWORD_FILE;
  public static final Setting<String> SCHEMA =
      Setting.of(
          "schema",
          "leto_cluster",
          "The table's schema: the same for every member, and no store's.",
          Schema::checkedName);

  private MemberTable() {}

  /**
   * Does not connect yet.
   *
   * @param own the settings of this class
   * @param store {@link JdbcSettings}, if the broker's store has them
   * @param instance where relative paths start
   * @throws IllegalArgumentException if they name no database in which members can meet, or the
   *     store's own schema
   */
  public static MemberRegister open(Settings own, Settings store, Path instance) {
    Settings login = own.get(URL).isBlank() ? store : own;
    String url = login.get(URL).strip();
    if (!JdbcStoreProvider.isServerUrl(url)) throw noMeetingPlace();
    String schema = own.get(SCHEMA);
    if (url.equals(store.get(URL).strip()) && schema.equals(store.get(JdbcSettings.SCHEMA)))
      throw new IllegalArgumentException(
          "The schema '%s' is the store's. Choose another.".formatted(schema));
    try {
      return Dialects.of(login, instance, false)
          .members(schema)
          .orElseThrow(MemberTable::noMeetingPlace);
    } catch (StoreException malformed) {
      throw new IllegalArgumentException(
          "Give a url of the form jdbc:postgresql://HOST[:PORT]/DATABASE, and only one of password and password-file.",
          malformed);
    }
  }

  private static IllegalArgumentException noMeetingPlace() {
    return new IllegalArgumentException(
        "Members meet in a PostgreSQL database. Give a url that starts with jdbc:postgresql://.");
  }
}
