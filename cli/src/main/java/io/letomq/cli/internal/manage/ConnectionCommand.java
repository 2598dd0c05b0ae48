package io.letomq.cli.internal.manage;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code leto connection}. */
@Command(description = "Shows and closes a running broker's connections.")
public final class ConnectionCommand {
  @Command(description = "Lists the clients that have logged in.")
  void list(@Mixin ApiLink api) {
    api.list(
        "/connections",
        new Table("Nobody is connected.")
            .text("ID", "id")
            .text("PROTOCOL", "protocol")
            .text("FROM", "remoteAddress")
            .text("USER", "user")
            .time("SINCE", "connectedAtMs")
            .number("CONSUMERS", "consumers")
            .text("CLIENT ID", "clientId"));
  }

  @Command(description = "Lists the consumers, and what each has not settled.")
  void consumers(@Mixin ApiLink api) {
    api.list(
        "/consumers",
        new Table("There are no consumers.")
            .text("ID", "id")
            .text("QUEUE", "queue")
            .text("FROM", "remoteAddress")
            .text("USER", "user")
            .number("DELIVERED", "delivered")
            .number("UNSETTLED", "unsettled")
            .text("FILTER", "filter"));
  }

  @Command(
      description = "Closes a connection. What it has not settled counts as a failed delivery.")
  void close(
      @Parameters(paramLabel = "ID", description = "As 'list' shows it.") String id,
      @Mixin ApiLink api) {
    api.change("DELETE", "/connections/%s", id, "Closed");
  }

  @Command(
      name = "close-consumer",
      description = "Closes one consumer. What it has not settled counts as a failed delivery.")
  void closeConsumer(
      @Parameters(paramLabel = "ID", description = "As 'consumers' shows it.") String id,
      @Mixin ApiLink api) {
    api.change("DELETE", "/consumers/%s", id, "Closed");
  }
}
