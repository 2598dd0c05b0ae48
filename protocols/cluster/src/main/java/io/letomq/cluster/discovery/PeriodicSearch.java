package io.letomq.cluster.discovery;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a step of a search on a thread of its own, and logs each new error once. */
final class PeriodicSearch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);

  /** One step, which may block. */
  interface Round {
    void run() throws IOException;
  }

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("leto-discovery", true));
  private final Runnable cleanUp;
  private @Nullable String lastError;

  /**
   * @param cleanUp runs on the same thread, after the last round
   */
  PeriodicSearch(String label, long periodMs, Round round, Runnable cleanUp) {
    this.cleanUp = cleanUp;
    thread.scheduleWithFixedDelay(() -> attempt(label, round), 0, periodMs, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    thread.execute(cleanUp);
    thread.shutdown();
  }

  private void attempt(String label, Round round) {
    try {
      round.run();
      if (lastError != null) LOG.info("{} works again", label);
      lastError = null;
    } catch (IOException | RuntimeException failure) {
      String text = String.valueOf(failure.getMessage());
      if (!text.equals(lastError))
        LOG.warn("{} finds no new members, and keeps trying: {}", label, text);
      lastError = text;
    }
  }
}
