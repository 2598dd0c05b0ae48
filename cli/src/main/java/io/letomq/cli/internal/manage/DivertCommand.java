package io.letomq.cli.internal.manage;

import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto divert}. */
@Command(description = "Shows a running broker's diverts, and changes those in its store.")
public final class DivertCommand {
  @Command(description = "Lists the diverts of etc/broker.yaml and of the store.")
  void list(@Mixin ApiLink api) {
    api.list(
        "/diverts",
        new Table("There are no diverts.")
            .text("NAME", "name")
            .text("FROM", "address")
            .text("TO", "forwardingAddress")
            .text("EXCLUSIVE", "exclusive")
            .text("STORED", "stored")
            .text("FILTER", "filter")
            .text("PROBLEM", "problem"));
  }

  @Command(description = "Creates a divert in the store, which all its nodes share.")
  void create(
      @Parameters(paramLabel = "NAME", description = "The divert's name.") String name,
      @Parameters(paramLabel = "FROM", description = "The address whose messages it takes.")
          String from,
      @Parameters(paramLabel = "TO", description = "The address that they go to.") String to,
      @Option(
              names = "--filter",
              paramLabel = "SELECTOR",
              defaultValue = "",
              description = "Only the messages that match.")
          String filter,
      @Option(names = "--exclusive", description = "Moves the messages instead of copying them.")
          boolean exclusive,
      @Option(
              names = "--routing-type",
              paramLabel = "TYPE",
              defaultValue = "STRIP",
              description =
                  "The routing type that they get: STRIP (none), PASS (their own), ANYCAST or MULTICAST.")
          String routingType,
      @Mixin ApiLink api) {
    Map<String, Object> body =
        new HashMap<>(Map.of("name", name, "address", from, "forwardingAddress", to));
    body.putAll(Map.of("filter", filter, "exclusive", exclusive, "routingType", routingType));
    api.change("POST", "/diverts", body, "Created " + name + ".");
  }

  @Command(description = "Deletes a divert that is in the store.")
  void delete(
      @Parameters(paramLabel = "DIVERT", description = "The divert.") String name,
      @Mixin ApiLink api) {
    api.change("DELETE", "/diverts/%s", name, "Deleted");
  }
}
