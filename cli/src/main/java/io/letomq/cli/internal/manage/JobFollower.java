package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.output.Terminal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Starts a job of the broker, and shows its progress until it has ended. */
final class JobFollower {

  private JobFollower() {}

  static JsonNode runToItsEnd(
      ApiLink api, String path, Map<String, ?> body, Function<JsonNode, String> progress) {
    // The job is the broker's, so Ctrl-C has to tell it, even while it is being started.
    CompletableFuture<Optional<JsonNode>> started = new CompletableFuture<>();
    Thread cancel =
        new Thread(
            () -> started.join().ifPresent(job -> api.call("DELETE", pathOf(job), Map.of())));
    Runtime.getRuntime().addShutdownHook(cancel);
    try {
      JsonNode job = api.call("POST", path, body);
      started.complete(Optional.of(job));
      return follow(api, job, progress);
    } finally {
      started.complete(Optional.empty());
      if (cancel.getState() == Thread.State.NEW) Runtime.getRuntime().removeShutdownHook(cancel);
    }
  }

  static String messages(long count) {
    return count + (count == 1 ? " message" : " messages");
  }

  private static JsonNode follow(
      ApiLink api, JsonNode started, Function<JsonNode, String> progress) {
    JsonNode job = started;
    for (; job.path("state").asString().equals("RUNNING"); job = api.get(pathOf(job))) {
      if (Terminal.isPresent()) System.err.print("\033[K" + progress.apply(job) + "...\r");
      else if (job.hasNonNull("total")) System.err.println(progress.apply(job) + "...");
    }
    if (Terminal.isPresent()) System.err.print("\033[K");
    return job;
  }

  private static String pathOf(JsonNode job) {
    return "/jobs/" + job.path("id").asLong();
  }
}
