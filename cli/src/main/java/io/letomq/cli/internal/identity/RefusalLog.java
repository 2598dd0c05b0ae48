package io.letomq.cli.internal.identity;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;

/** Tells the operator what a client is not told, without letting strangers fill the log. */
public final class RefusalLog {
  private static final int MAX_LINES_A_MINUTE = 60;
  private static final int MAX_REASON_LENGTH = 1_000;

  private final Logger log;
  private long minuteBeganNanos = System.nanoTime();
  private int lines;

  public RefusalLog(Logger log) {
    this.log = log;
  }

  public synchronized void refused(String host, String reason) {
    if (System.nanoTime() - minuteBeganNanos > TimeUnit.MINUTES.toNanos(1)) {
      minuteBeganNanos = System.nanoTime();
      lines = 0;
    }
    if (lines++ < MAX_LINES_A_MINUTE)
      log.warn(
          "A login from {} was refused: {}",
          host,
          reason
              .substring(0, Math.min(MAX_REASON_LENGTH, reason.length()))
              .replaceAll("\\p{Cc}", " "));
  }
}
