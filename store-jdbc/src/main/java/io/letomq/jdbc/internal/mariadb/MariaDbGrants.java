package io.letomq.jdbc.internal.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.letomq.jdbc.spi.Grants;
import io.letomq.migrations.schema.Schema;
import java.util.ArrayList;
import java.util.HexFormat;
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
    List<String> views =
        MariaDbSchema.objects("view").stream()
            .filter(view -> !view.startsWith(INTERNAL) && !view.equals("role_limits"))
            .toList();
    return part(
        "Readers", limit("limit_reading", roles, queues) + grant("select on", views, roles));
  }

  @Override
  public Grants senders(List<String> roles, List<String> addresses) {
    return part(
        "Senders",
        limit("limit_sending", roles, addresses)
            + grant(
                "execute on procedure",
                List.of("send", "send_with", "send_bytes", "send_all"),
                roles));
  }

  @Override
  public Grants consumers(List<String> roles, List<String> queues) {
    return part(
        "Consumers",
        limit("limit_consuming", roles, queues)
            + grant(
                "execute on procedure",
                List.of("acknowledge", "acknowledge_all", "receive"),
                roles));
  }

  @Override
  public String script() {
    return String.join("\n", parts);
  }

  private Grants part(String title, String statements) {
    if (!statements.isEmpty()) parts.add("-- " + title + "\n" + statements);
    return this;
  }

  /** It holds for a user's name, from any host. */
  private String limit(String procedure, List<String> roles, List<String> patterns) {
    if (patterns.isEmpty()) return "";
    String list = patterns.stream().map(MariaDbGrants::literal).collect(joining(", "));
    return roles.stream()
        .map(
            role ->
                "call %s.%s(%s, json_array(%s));\n"
                    .formatted(
                        MariaDbSql.quoted(database),
                        procedure,
                        literal(role.replaceFirst("@[^@]*$", "")),
                        list))
        .collect(joining());
  }

  /** It means the same whatever the client's character set and sql_mode are. */
  private static String literal(String text) {
    return text.matches("[ -~&&[^'\\\\]]*")
        ? "'" + text + "'"
        : "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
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
