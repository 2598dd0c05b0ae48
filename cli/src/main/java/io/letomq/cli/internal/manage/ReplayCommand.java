package io.letomq.cli.internal.manage;

import static io.letomq.cli.internal.manage.JobFollower.messages;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.output.Terminal;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** {@code leto queue replay}. */
@Command(
    name = "replay",
    description =
        "Enqueues copies of messages from a queue's history, in their first order. If it is"
            + " interrupted, run it again: it goes on where it was.")
final class ReplayCommand implements Runnable {

  @Mixin private HistoryOptions chosen = new HistoryOptions();

  @Option(
      names = "--target",
      paramLabel = "QUEUE",
      description = "The queue that gets the copies. By default the one that they left.")
  private @Nullable String target;

  @Option(
      names = {"-y", "--yes"},
      description = "Does not ask first. Outside a terminal, it only counts without this.")
  private boolean yes;

  @Option(names = "--restart", description = "Begins anew, where an interrupted one would go on.")
  private boolean restart;

  @Mixin private ApiLink api = new ApiLink();

  @Override
  public void run() {
    String into = Objects.requireNonNullElse(target, chosen.queue());
    Map<String, Object> body = chosen.parameters();
    body.putAll(Map.of("target", into, "restart", restart, "dryRun", true));
    JsonNode count = runJob(body);
    if (!count.path("state").asString().equals("FINISHED")) throw stopped(count);
    long earlier = count.path("done").asLong() + count.path("skipped").asLong();
    long left = count.path("total").asLong() - earlier;
    if (earlier + left == 0) {
      api.show(count, "No message in the history matches.");
      return;
    }
    if (earlier > 0)
      System.err.printf(
          "This replay was begun at %s, and is past %s. Give --restart to begin anew.%n",
          Instant.ofEpochMilli(count.path("startedAtMs").asLong()), messages(earlier));
    System.err.println(Logging.oneLine(messages(left) + " to replay into " + into + "."));
    if (left > 0) confirm(count);
    body.putAll(Map.of("dryRun", false, "countedAtMs", count.path("startedAtMs").asLong()));
    report(runJob(body));
  }

  private JsonNode runJob(Map<String, Object> body) {
    return JobFollower.runToItsEnd(
        api,
        QueueCommand.path(chosen.queue()) + "/replay",
        body,
        job ->
            job.hasNonNull("total")
                ? "Replayed " + job.path("done") + " of " + messages(job.path("total").asLong())
                : "Searched " + messages(job.path("examined").asLong()));
  }

  private void report(JsonNode job) {
    api.show(job, "Replayed " + messages(job.path("done").asLong()) + ".");
    if (!job.path("state").asString().equals("FINISHED")) throw stopped(job);
    api.call("DELETE", "/replays/" + job.path("id").asLong(), Map.of());
    long skipped = job.path("skipped").asLong();
    if (skipped > 0)
      throw CommandException.failed(
          messages(skipped) + " could not be replayed. " + job.path("problem").asString());
  }

  private void confirm(JsonNode count) {
    if (yes || Terminal.isAffirmed("Replay them?")) return;
    api.show(count, () -> {});
    throw CommandException.failed("Nothing was changed. Give --yes to replay without a question.");
  }

  private static CommandException stopped(JsonNode job) {
    return CommandException.failed(
        "It stopped early. " + job.path("problem").asString() + " Run it again to go on.");
  }
}
