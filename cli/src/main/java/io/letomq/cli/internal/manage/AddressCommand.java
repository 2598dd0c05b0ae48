package io.letomq.cli.internal.manage;

import io.letomq.core.message.RoutingType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto address}. */
@Command(description = "Shows and changes a running broker's addresses.")
public final class AddressCommand {
  @Command(aliases = "stat", description = "Lists the addresses.")
  void list(@Mixin ApiLink api) {
    api.list(
        "/addresses",
        new Table("There are no addresses.")
            .text("NAME", "name")
            .text("ROUTING", "routingTypes")
            .number("DEPTH", "depth")
            .text("QUEUES", "queues"));
  }

  @Command(description = "Creates an address, or gives one another routing type.")
  void create(
      @Parameters(paramLabel = "NAME", description = "The address's name.") String name,
      @Option(
              names = "--anycast",
              description = "Each message goes to one of its queues. This is the default.")
          boolean anycast,
      @Option(names = "--multicast", description = "Each message goes to all of its queues.")
          boolean multicast,
      @Mixin ApiLink api) {
    List<RoutingType> types = new ArrayList<>();
    if (anycast) types.add(RoutingType.ANYCAST);
    if (multicast) types.add(RoutingType.MULTICAST);
    api.change(
        "POST", "/addresses", Map.of("name", name, "routingTypes", types), "Created " + name + ".");
  }

  @Command(description = "Deletes an address.")
  void delete(
      @Parameters(paramLabel = "ADDRESS", description = "The address.") String name,
      @Option(names = "--force", description = "Also its queues, with their messages.")
          boolean force,
      @Mixin ApiLink api) {
    api.change("DELETE", "/addresses/%s?force=" + force, name, "Deleted");
  }
}
