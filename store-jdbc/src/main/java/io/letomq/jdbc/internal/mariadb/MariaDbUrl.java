package io.letomq.jdbc.internal.mariadb;

import io.letomq.core.store.StoreException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A store's URL, taken apart.
 *
 * @param location all that comes before the parameters
 * @param parameters the driver's own, each followed by an ampersand
 */
record MariaDbUrl(String location, List<String> hosts, String database, String parameters) {
  private static final String HOST = "(?:[\\w.-]+|\\[[\\w:.%]+])(?::\\d{1,5})?";
  private static final Pattern FORM =
      Pattern.compile(
          "(jdbc:\\w+://(%1$s(?:,%1$s)*)/([^/?;@\\s\"'`\\\\]{1,64}))(?:\\?(.*))?".formatted(HOST));

  /** A commit is one text of several statements, and the server may not ask for a file. */
  private static final String REQUIRED =
      "allowMultiQueries=true&useServerPrepStmts=false&useAffectedRows=false&autocommit=true"
          + "&allowLocalInfile=false&dumpQueriesOnException=false&useCatalogTerm=CATALOG&socketFactory="
          + AbortableConnections.class.getName();

  static MariaDbUrl parse(String url) {
    Matcher parts = FORM.matcher(url);
    if (!parts.matches()) throw malformed();
    return new MariaDbUrl(
        parts.group(1),
        List.of(parts.group(2).split(",")),
        parts.group(3),
        parts.group(4) == null ? "" : parts.group(4) + "&");
  }

  /** The driver's own complaint would quote the URL, password and all. */
  static StoreException malformed() {
    return new StoreException(
        StoreException.Problem.MISCONFIGURED,
        "store.url is not of the form jdbc:mariadb://HOST[:PORT][,HOST[:PORT]]/DATABASE, or one of its parameters has a wrong value. Give the login as store.user and store.password.");
  }

  /** As the driver takes it. */
  String of(String host) {
    return "jdbc:mariadb://" + host + "/" + database + "?" + parameters + REQUIRED;
  }
}
