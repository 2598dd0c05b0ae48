package io.letomq.cli.internal.data;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.manage.ApiCaller;
import io.letomq.migrations.copy.Progress;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;

/** Follows a transfer of a running broker from a command. */
record TransferWatch(ApiCaller api, long id) {
  private static final long POLL_NANOS = 100_000_000;

  /** Shows each stage, and returns the transfer as it ended. */
  JsonNode follow(Progress progress) {
    JsonNode transfer = api.get(path());
    while (isRunning(transfer)) {
      String name = transfer.path("stage").asString();
      try (Progress.Stage stage = progress.begin(name, transfer.path("total").asLong())) {
        for (long shown = 0;
            isRunning(transfer) && transfer.path("stage").asString().equals(name);
            transfer = api.get(path())) {
          long done = transfer.path("done").asLong();
          stage.advance(Math.toIntExact(done - shown));
          shown = done;
          LockSupport.parkNanos(POLL_NANOS);
        }
      }
    }
    return transfer;
  }

  /** Why a transfer that has broken off did so. */
  String problem() {
    try {
      return api.get(path()).path("problem").asString();
    } catch (CommandException unanswered) {
      return "The broker has stopped, or cannot be reached.";
    }
  }

  void cancel() {
    api.call("DELETE", path(), Map.of());
  }

  private String path() {
    return "/store/transfers/" + id;
  }

  private static boolean isRunning(JsonNode transfer) {
    return transfer.path("state").asString().equals("RUNNING");
  }
}
