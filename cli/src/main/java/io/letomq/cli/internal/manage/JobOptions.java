package io.letomq.cli.internal.manage;

import static io.letomq.cli.internal.manage.JobFollower.messages;

import io.letomq.cli.internal.failure.CommandException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** A mixin that chooses a queue's messages, and follows the job that works on them. */
@Command
final class JobOptions {
  @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue that has the messages.")
  private String queue = "";

  @Option(
      names = "--filter",
      paramLabel = "SELECTOR",
      description = "Only the messages that match.")
  private @Nullable String filter;

  @Option(
      names = "--id",
      paramLabel = "ID",
      split = ",",
      description = "Only these messages, by the ids that 'browse' shows.")
  private List<Long> ids = new ArrayList<>();

  @Option(names = "--limit", paramLabel = "N", description = "At most this many messages.")
  private @Nullable Long limit;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "At most this many messages each second.")
  private int perSecond;

  String queue() {
    return queue;
  }

  /** The finished job whose {@code done} is how many are chosen now. It changes nothing. */
  JsonNode count(ApiLink api) {
    JsonNode count =
        JobFollower.runToItsEnd(
            api,
            QueueCommand.path(queue) + "/count",
            selection(),
            running -> "Searched " + messages(running.path("examined").asLong()));
    if (count.path("state").asString().equals("FINISHED")) return count;
    throw CommandException.failed(
        "The count stopped early, and nothing was changed. " + count.path("problem").asString());
  }

  /**
   * @param more overrides the options
   * @param verb what it did, such as "Moved"
   */
  void run(ApiLink api, String action, Map<String, ?> more, String verb) {
    Map<String, Object> body = selection();
    body.put("perSecond", perSecond);
    body.putAll(more);
    JsonNode job =
        JobFollower.runToItsEnd(
            api,
            QueueCommand.path(queue) + "/" + action,
            body,
            running -> verb + " " + messages(running.path("done").asLong()));
    api.show(job, verb + " " + messages(job.path("done").asLong()) + ".");
    long skipped = job.path("skipped").asLong();
    String problem = job.path("problem").asString();
    if (skipped > 0) throw CommandException.failed(messages(skipped) + " had to stay. " + problem);
    if (!problem.isEmpty()) throw CommandException.failed("It stopped early. " + problem);
  }

  private Map<String, Object> selection() {
    CommandException.refuseIfBlank("--filter", filter);
    if (limit != null && limit < 1)
      throw CommandException.usage("--limit must be at least 1. Leave it out for all.");
    Map<String, Object> body = new HashMap<>();
    if (filter != null) body.put("filter", filter);
    if (limit != null) body.put("limit", limit);
    if (!ids.isEmpty()) body.put("ids", ids);
    return body;
  }
}
