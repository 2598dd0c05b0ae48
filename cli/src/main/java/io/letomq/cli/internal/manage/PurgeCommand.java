package io.letomq.cli.internal.manage;

import static io.letomq.cli.internal.manage.JobFollower.messages;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.output.Terminal;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** {@code leto queue purge}. */
@Command(
    name = "purge",
    description = "Deletes waiting messages. In a terminal, it counts them and asks first.")
final class PurgeCommand implements Runnable {
  @Mixin private JobOptions job = new JobOptions();

  @Option(names = "--dry-run", description = "Only counts them.")
  private boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      description = "Does not ask first. It asks only in a terminal.")
  private boolean yes;

  @Mixin private ApiLink api = new ApiLink();

  @Override
  public void run() {
    if (!dryRun && (yes || !Terminal.isPresent())) {
      job.run(api, "purge", Map.of(), "Deleted");
      return;
    }
    JsonNode count = job.count(api);
    long chosen = count.path("done").asLong();
    String what = Logging.oneLine(messages(chosen) + " from " + job.queue());
    if (dryRun) api.show(count, "Would delete " + what + ".");
    else if (chosen == 0) api.show(count, "No waiting message matches.");
    else if (Terminal.isAffirmed("Delete " + what + "?"))
      // What has arrived since the count was not asked about.
      job.run(api, "purge", Map.of("limit", chosen, "mark", count.path("mark")), "Deleted");
    else throw CommandException.failed("Nothing was changed.");
  }
}
