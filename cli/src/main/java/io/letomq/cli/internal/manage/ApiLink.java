package io.letomq.cli.internal.manage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.logging.Logging;
import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** A mixin that calls the API, and shows its answers to people or to scripts. */
@Command
final class ApiLink extends ApiCaller {
  @Option(names = "--json", description = "Prints the API's answer as JSON.")
  private boolean json;

  /** A name as one segment of a path, or as a value in a query. */
  static String encoded(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  JsonNode get(String path, Map<String, ?> query) {
    StringJoiner url = new StringJoiner("&", path + "?", "");
    query.forEach((name, value) -> url.add(name + "=" + encoded(value.toString())));
    return get(url.toString());
  }

  /** Prints the answer for a script, or else what people want to know of it. */
  void show(JsonNode answer, Runnable forPeople) {
    if (json) System.out.println(answer);
    else forPeople.run();
  }

  void show(JsonNode answer, String line) {
    show(answer, () -> System.out.println(Logging.oneLine(line)));
  }

  void change(String method, String path, Map<String, ?> body, String confirmation) {
    show(call(method, path, body), confirmation);
  }

  /** A change to the item of that name, which stands where the path has %s. */
  void change(String method, String path, String name, String verb) {
    change(method, path.formatted(encoded(name)), Map.of(), verb + " " + name + ".");
  }

  void list(String path, Table table) {
    JsonNode rows = get(path);
    show(rows, () -> table.print(rows.values()));
  }
}
