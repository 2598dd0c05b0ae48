package io.letomq.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.Variables;
import io.letomq.cli.internal.config.YamlWriter;
import io.letomq.cli.internal.instance.Instance;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The broker.yaml of a new instance. */
record StarterFile(
    String host,
    int portOffset,
    Map<String, String> store,
    boolean sharedStore,
    boolean allowAnonymous) {
  static final String LOOPBACK = "127.0.0.1";
  static final int ACCEPTOR_PORT = 61616;
  static final int HTTP_PORT = 8161;

  private static final String HEADER =
      """
      # Every key is optional; docs/configuration.md lists them all.
      # ${NAME} reads the environment. 'leto config check' shows what this file amounts to.
      """;
  private static final String EXAMPLE =
      """

      # Queues are made when first used. To change how some behave:
      # address-settings:
      #   - match: "orders.#"
      #     max-delivery-attempts: 3
      """;

  /** The text, once it has been found to be a valid configuration. */
  String textFor(Instance instance) {
    // Apart first, so that an error names the options and not a file that nobody has seen.
    Configuration.read("the options", new byte[0], instance.folder(), Map.of()).withStore(store);
    String text = HEADER + YamlWriter.write(keys(instance)) + EXAMPLE;
    Configuration.read("the options", text.getBytes(UTF_8), instance.folder(), Map.of());
    return text;
  }

  private Map<String, Object> keys(Instance instance) {
    String address = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
    Map<String, String> acceptor = new LinkedHashMap<>();
    acceptor.put("name", "all");
    acceptor.put("url", "tcp://" + address + ":" + (ACCEPTOR_PORT + portOffset));
    Map<String, String> storeKeys = new LinkedHashMap<>(Map.of("type", "journal"));
    store.forEach((key, value) -> storeKeys.put(key, Variables.escape(value)));

    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("name", Variables.escape(String.valueOf(instance.folder().getFileName())));
    keys.put("acceptors", List.of(acceptor));
    keys.put("http", Map.of("bind", address + ":" + (HTTP_PORT + portOffset)));
    keys.put("store", storeKeys);
    if (sharedStore) keys.put("ha", Map.of("policy", "shared-store"));
    keys.put("security", Map.of("allow-anonymous", allowAnonymous));
    return keys;
  }
}
