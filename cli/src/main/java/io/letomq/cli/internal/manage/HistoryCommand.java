package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.management.MessagePage;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code leto queue history}. */
@Command(name = "history", description = "Shows the messages that have left a queue, and why.")
final class HistoryCommand implements Runnable {

  private static final int MAX_LIMIT = 10_000;

  @Mixin private HistoryOptions chosen = new HistoryOptions();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many messages, up to 10000. By default 1000.")
  private int limit = 1000;

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Goes on where an earlier listing ended.")
  private String after = "";

  @Mixin private ApiLink api = new ApiLink();

  @Override
  public void run() {
    if (limit < 1 || limit > MAX_LIMIT)
      throw CommandException.usage("--limit must be from 1 to " + MAX_LIMIT + ".");
    Map<String, Object> query = chosen.parameters();
    ObjectNode all = JsonMapper.shared().createObjectNode();
    ArrayNode messages = all.putArray("messages");
    String next = after;
    do {
      query.put("limit", Math.min(MessagePage.MAX_ITEMS, limit - messages.size()));
      query.put("after", next);
      JsonNode page = api.get(QueueCommand.path(chosen.queue()) + "/message-history", query);
      messages.addAll(page.path("messages").values());
      all.set("next", page.path("next"));
      next = page.path("next").asString();
    } while (all.hasNonNull("next") && messages.size() < limit);
    Table table =
        new Table("No message in the history matches.")
            .time("LEFT", "leftAtMs")
            .text("OUTCOME", "outcome")
            .text("BY", "leftBy")
            .text("ID", row -> row.at("/message/id").asString())
            .text("BODY", row -> QueueCommand.bodyStart(row.path("message")));
    api.show(all, () -> table.print(messages.values()));
    if (all.hasNonNull("next")) System.err.println("There may be more: --after " + next);
  }
}
