package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.logging.Logging;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** {@code leto cluster}. */
@Command(description = "Shows a running broker's cluster and bridges.")
public final class ClusterCommand {
  @Command(description = "Lists the other members, and what waits here for each.")
  void members(@Mixin ApiLink api) {
    api.list(
        "/members",
        new Table("This broker knows no other member. 'leto cluster links' shows whom it calls.")
            .text("NAME", "name")
            .text("ADDRESS", "address")
            .text("STATE", "state")
            .number("HOPS", "hops")
            .number("QUEUES", "queues")
            .number("CONSUMERS", "consumers")
            .number("BACKLOG", "backlog")
            .text("NODE ID", "id"));
  }

  @Command(description = "Lists the bridges and the links to members, and why any is down.")
  void links(@Mixin ApiLink api) {
    api.list(
        "/links",
        new Table("There are no links or bridges.")
            .text("KIND", "kind")
            .text("NAME", "name")
            .text("URL", "url")
            .text("STATE", link -> link.path("connected").asBoolean() ? "connected" : "down")
            .number("BACKLOG", "backlog")
            .number("FORWARDED", "forwarded")
            .text("ERROR", "error"));
  }

  @Command(
      description =
          "Forgets a member that is gone for good, and routes the messages that waited for it again or makes dead letters of them.")
  void forget(
      @Parameters(
              paramLabel = "MEMBER",
              description = "Its name or node id, as 'members' shows them.")
          String member,
      @Mixin ApiLink api) {
    JsonNode answer = api.call("DELETE", "/members/" + ApiLink.encoded(member), Map.of());
    String text =
        String.format(
            """
                Forgot %s. Do the same on every other member. The messages that waited for it%s:
                  %d routed again
                  %d dead letters, since it may have got them before its link broke
                  %d dead letters, since they have nowhere to go
                  %d ended with its non-durable queues
                """,
            Logging.oneLine(member),
            answer.path("finished").asBoolean(true)
                ? ""
                : ", so far (the log will have the totals)",
            answer.path("routed").asLong(0),
            answer.path("inDoubt").asLong(0),
            answer.path("undeliverable").asLong(0),
            answer.path("ended").asLong(0));
    api.show(answer, () -> System.out.print(text));
  }
}
