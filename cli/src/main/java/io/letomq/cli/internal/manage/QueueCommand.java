package io.letomq.cli.internal.manage;

import io.letomq.core.message.RoutingType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** {@code leto queue}. */
@Command(
    description = "Shows and changes a running broker's queues and their messages.",
    subcommands = {PurgeCommand.class, HistoryCommand.class, ReplayCommand.class},
    footer = {
      "",
      "Examples:",
      "  leto queue stat",
      "  leto queue browse orders --filter \"region = 'EU'\"",
      "  leto queue dead-letters DLQ",
      "  leto queue retry DLQ --rate 100",
      "  leto queue history orders --filter \"orderId = 1042\"",
      "  leto queue replay orders --outcome purged"
    })
public final class QueueCommand {
  private static final int SHOWN_BODY_LENGTH = 60;

  @Command(description = "Lists the queues with their counts.")
  void stat(
      @Parameters(
              paramLabel = "TEXT",
              arity = "0..1",
              defaultValue = "",
              description = "Only the names that contain this.")
          String part,
      @Mixin ApiLink api) {
    List<JsonNode> queues =
        api.get("/queues")
            .valueStream()
            .filter(queue -> queue.path("name").asString().contains(part))
            .sorted(Comparator.comparing(queue -> queue.path("name").asString()))
            .toList();
    Table table =
        new Table("No queue matches.")
            .text("NAME", "name")
            .text("ADDRESS", "address")
            .number("DEPTH", "depth")
            .number("DELIVERING", "delivering")
            .number("CONSUMERS", "consumers")
            .age("OLDEST", "oldestAgeMs")
            .number("SENT", "sent")
            .number("ACKED", "acknowledged")
            .number("SCHEDULED", "scheduled")
            .number("BYTES", "bytes")
            .text("STATE", QueueCommand::state);
    api.show(JsonMapper.shared().createArrayNode().addAll(queues), () -> table.print(queues));
  }

  @Command(description = "Creates a queue.")
  void create(
      @Parameters(paramLabel = "NAME", description = "The queue's name.") String name,
      @Option(
              names = "--address",
              paramLabel = "ADDRESS",
              description = "Its address. By default its name.")
          @Nullable String address,
      @Option(
              names = "--multicast",
              description = "Makes it a subscription, which gets every message of its address.")
          boolean multicast,
      @Option(
              names = "--filter",
              paramLabel = "SELECTOR",
              defaultValue = "",
              description = "Takes only the messages that match.")
          String filter,
      @Option(names = "--non-durable", description = "Lasts only until the broker stops.")
          boolean nonDurable,
      @Option(
              names = "--set",
              paramLabel = "KEY=VALUE",
              description = "A queue setting, such as max-consumers=1.")
          @Nullable Map<String, String> settings,
      @Mixin ApiLink api) {
    Map<String, Object> body =
        new HashMap<>(Map.of("name", name, "filter", filter, "durable", !nonDurable));
    if (address != null) body.put("address", address);
    if (multicast) body.put("routingType", RoutingType.MULTICAST);
    if (settings != null) body.put("settings", settings);
    api.change("POST", "/queues", body, "Created " + name + ".");
  }

  @Command(description = "Changes settings of a queue, which keeps its messages.")
  void update(
      @Parameters(paramLabel = "QUEUE", description = "The queue.") String name,
      @Option(
              names = "--set",
              paramLabel = "KEY=VALUE",
              required = true,
              description = "A queue setting, such as max-consumers=1.")
          Map<String, String> settings,
      @Mixin ApiLink api) {
    api.change("PATCH", path(name), Map.of("settings", settings), "Updated " + name + ".");
  }

  @Command(description = "Deletes a queue with its messages.")
  void delete(
      @Parameters(paramLabel = "QUEUE", description = "The queue.") String name,
      @Option(names = "--force", description = "Also if it has consumers.") boolean force,
      @Mixin ApiLink api) {
    api.change("DELETE", "/queues/%s?force=" + force, name, "Deleted");
  }

  @Command(description = "Stops a queue's deliveries. It still takes messages.")
  void pause(
      @Parameters(paramLabel = "QUEUE", description = "The queue.") String name,
      @Mixin ApiLink api) {
    api.change("POST", "/queues/%s/pause", name, "Paused");
  }

  @Command(description = "Lets a paused queue deliver again.")
  void resume(
      @Parameters(paramLabel = "QUEUE", description = "The queue.") String name,
      @Mixin ApiLink api) {
    api.change("POST", "/queues/%s/resume", name, "Resumed");
  }

  @Command(description = "Moves waiting messages to another queue.")
  void move(
      @Mixin JobOptions job,
      @Parameters(index = "1", paramLabel = "TO", description = "The queue that gets them.")
          String to,
      @Mixin ApiLink api) {
    job.run(api, "move", Map.of("to", to), "Moved");
  }

  @Command(description = "Returns dead or expired messages to the queues that they came from.")
  void retry(@Mixin JobOptions job, @Mixin ApiLink api) {
    job.run(api, "retry", Map.of(), "Retried");
  }

  @Command(name = "dead-letters", description = "Counts a queue's messages by origin and reason.")
  void deadLetters(
      @Parameters(
              paramLabel = "QUEUE",
              arity = "0..1",
              defaultValue = "DLQ",
              description = "By default DLQ.")
          String name,
      @Mixin ApiLink api) {
    JsonNode answer = api.get(path(name) + "/dead-letters");
    Table table =
        new Table("No messages wait there.")
            .number("COUNT", "count")
            .text("ADDRESS", "address")
            .text("QUEUE", "queue")
            .text("REASON", "reason");
    api.show(answer, () -> table.print(answer.path("groups").values()));
    if (!answer.path("complete").asBoolean())
      System.err.println("Only the head of the queue was counted.");
  }

  @Command(description = "Shows waiting messages without taking them.")
  void browse(
      @Parameters(paramLabel = "QUEUE", description = "The queue.") String name,
      @Option(
              names = "--filter",
              paramLabel = "SELECTOR",
              defaultValue = "",
              description = "Only the messages that match.")
          String filter,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "50",
              description = "The page's size, up to 200. By default 50.")
          int limit,
      @Option(
              names = "--after",
              paramLabel = "CURSOR",
              defaultValue = "",
              description = "Goes on where an earlier page ended.")
          String after,
      @Mixin ApiLink api) {
    JsonNode page;
    String next = after;
    do {
      page =
          api.get(
              path(name) + "/messages", Map.of("limit", limit, "filter", filter, "after", next));
      next = page.path("next").asString();
    } while (page.path("messages").isEmpty() && page.hasNonNull("next"));
    Table table =
        new Table("No waiting message matches.")
            .number("ID", "id")
            .time("ENQUEUED", "enqueuedAtMs")
            .number("PRIORITY", "priority")
            .number("FAILURES", "failures")
            .number("SIZE", "size")
            .text("BODY", QueueCommand::bodyStart);
    JsonNode messages = page.path("messages");
    api.show(page, () -> table.print(messages.values()));
    if (page.hasNonNull("next")) System.err.println("There are more: --after " + next);
  }

  static String bodyStart(JsonNode message) {
    JsonNode body = message.path("body");
    if (!body.hasNonNull("text")) return "(" + body.path("kind").asString() + ")";
    String text = body.path("text").asString();
    return text.length() > SHOWN_BODY_LENGTH ? text.substring(0, SHOWN_BODY_LENGTH) + "..." : text;
  }

  private static String state(JsonNode queue) {
    if (queue.path("paused").asBoolean()) return "paused";
    return queue.path("counted").asBoolean() ? "" : "being counted";
  }

  static String path(String name) {
    return "/queues/" + ApiLink.encoded(name);
  }
}
