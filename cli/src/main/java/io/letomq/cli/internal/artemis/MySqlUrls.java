package io.letomq.cli.internal.artemis;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the URL of Artemis's MySQL or MariaDB database into one that Leto can start on. */
final class MySqlUrls {
  /** A mode such as loadbalance: is dropped, since Leto finds the writable host by itself. */
  private static final Pattern FORM =
      Pattern.compile("jdbc:(mysql|mariadb):(?:\\w+:)?//([^/]*)/([^?]+)(\\?.*)?");

  private MySqlUrls() {}

  /**
   * Any other URL stays as it is.
   *
   * @param messageTable Artemis's, whose usual name is that of a view of Leto's
   */
  static String inLeto(String url, String messageTable, Report report) {
    Matcher parts = FORM.matcher(url);
    if (!parts.matches()) return url;
    String database = parts.group(3);
    if (messageTable.equalsIgnoreCase("messages")) {
      database += "_leto";
      report.note(
          "Leto needs the name of Artemis's table 'messages', so store.url names another database. Create '%s', and grant all on it to the store's user."
              .formatted(database));
    }
    if (parts.group(1).equals("mysql"))
      report.note(
          "MariaDB's driver now reads store.url. Unlike MySQL's, it encrypts only if sslMode asks for that: see docs/mariadb.md.");
    return "jdbc:%s://%s/%s%s"
        .formatted(
            parts.group(1),
            parts.group(2).isEmpty() ? "localhost" : parts.group(2),
            database,
            requireNonNullElse(parts.group(4), "").replaceAll("(?i)sslMode=preferred&?", ""));
  }
}
