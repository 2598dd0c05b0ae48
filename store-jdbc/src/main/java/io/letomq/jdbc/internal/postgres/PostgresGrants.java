package io.letomq.jdbc.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.letomq.jdbc.spi.Grants;
import io.letomq.migrations.schema.Schema;
import java.util.ArrayList;
import java.util.List;

/** Grants in PostgreSQL's terms. */
public final class PostgresGrants implements Grants {
  private static final int NAME_BYTES_MAX = 63;
  private static final int NAMES_IN_A_LINE = 4;

  private final Schema schema;
  private final List<String> parts = new ArrayList<>();
  private List<String> brokers = List.of();

  public PostgresGrants(Schema schema) {
    this.schema = schema;
  }

  @Override
  public Grants brokers(List<String> roles) {
    if (roles.isEmpty()) return this;
    brokers = roles;
    String history =
        """
        begin
          if to_regclass('%1$s.%2$s') is null then grant select on %1$s.%3$s to %4$s;
          else grant select on %1$s.%2$s to %4$s;
          end if;
        end"""
            .formatted(schema.quoted(), Schema.GUEST_HISTORY, Schema.HISTORY, quoted(roles));
    parts.add(
        "-- Brokers\n"
            + reading(roles)
            + grant("select, insert, update, delete on", StoreObjects.BROKER_TABLES, roles)
            + grant("select on", StoreObjects.BROKER_VIEWS, roles)
            + grant("execute on function", StoreObjects.BROKER_FUNCTIONS, roles)
            + "do %s;\n".formatted(literal(history)));
    return this;
  }

  @Override
  public Grants readers(List<String> roles, List<String> queues) {
    if (roles.isEmpty()) return this;
    parts.add("-- Readers\n" + limit("limit_reading", roles, queues) + reading(roles));
    return this;
  }

  @Override
  public Grants senders(List<String> roles, List<String> addresses) {
    if (roles.isEmpty()) return this;
    parts.add(
        "-- Senders\n"
            + limit("limit_sending", roles, addresses)
            + usage(roles)
            + grant("execute on function", StoreObjects.SENDER_FUNCTIONS, roles));
    return this;
  }

  @Override
  public Grants consumers(List<String> roles, List<String> queues) {
    if (roles.isEmpty()) return this;
    parts.add(
        "-- Consumers\n"
            + limit("limit_consuming", roles, queues)
            + usage(roles)
            + grant("execute on function", StoreObjects.CONSUMER_FUNCTIONS, roles));
    return this;
  }

  @Override
  public String script() {
    String script = "begin;\n\n" + String.join("\n", parts) + "\ncommit;\n";
    if (brokers.stream().distinct().count() < 2) return script;
    return script
        + """

        -- Lets a standby end the session of a node that froze. This one takes an administrator.
        grant pg_signal_backend to %s;
        """
            .formatted(quoted(brokers));
  }

  private String limit(String function, List<String> roles, List<String> patterns) {
    if (patterns.isEmpty()) return "";
    String list = patterns.stream().map(PostgresGrants::literal).collect(joining(", "));
    return roles.stream()
        .map(
            role ->
                "select %s.%s(%s, array[%s]);\n"
                    .formatted(schema.quoted(), function, literal(quoted(role)), list))
        .collect(joining());
  }

  private String reading(List<String> roles) {
    return usage(roles)
        + grant("select on", StoreObjects.READER_VIEWS, roles)
        + grant("execute on function", StoreObjects.READER_FUNCTIONS, roles);
  }

  private String usage(List<String> roles) {
    return "grant usage on schema %s to %s;\n".formatted(schema.quoted(), quoted(roles));
  }

  private String grant(String privileges, List<String> objects, List<String> roles) {
    StringBuilder list = new StringBuilder();
    for (int i = 0; i < objects.size(); i++) {
      if (i > 0) list.append(',');
      list.append(i % NAMES_IN_A_LINE == 0 || objects.get(i).contains("(") ? "\n  " : " ");
      list.append(schema.quoted()).append('.').append(objects.get(i));
    }
    return "grant %s%s\n  to %s;\n".formatted(privileges, list, quoted(roles));
  }

  private static String quoted(List<String> roles) {
    return roles.stream().map(PostgresGrants::quoted).collect(joining(", "));
  }

  private static String quoted(String role) {
    // Even in quotes it means every role.
    if (role.equals("public"))
      throw new IllegalArgumentException("'public' would give these rights to everybody");
    // The server would cut a longer one short, perhaps to another role's name.
    if (role.isEmpty()
        || role.getBytes(UTF_8).length > NAME_BYTES_MAX
        || role.chars().anyMatch(Character::isISOControl))
      throw new IllegalArgumentException("a role's name is 1 to 63 bytes of printable text");
    return '"' + role.replace("\"", "\"\"") + '"';
  }

  /** Dollar quotes mean the same whatever standard_conforming_strings is. */
  private static String literal(String text) {
    String tag = "$$";
    for (int n = 1; (text + tag).indexOf(tag) < text.length(); n++) tag = "$q" + n + "$";
    return tag + text + tag;
  }
}
