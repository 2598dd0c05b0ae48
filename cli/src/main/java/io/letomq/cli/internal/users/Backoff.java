package io.letomq.cli.internal.users;

import io.letomq.core.session.BrokerException;
import java.util.concurrent.TimeUnit;

/** How long wrong passwords make a login wait. */
final class Backoff {
  /** Within an acceptor's default handshake-timeout. */
  static final long LONGEST_WAIT_MS = 8_000;

  static final long FORGIVEN_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final long FIRST_GAP_MS = 250;
  private static final int MOST_DOUBLINGS = 3;

  private Backoff() {}

  /** The gap after so many failures past the free ones, which may be a negative number. */
  static long gapMs(int excessFailures) {
    return excessFailures < 0 ? 0 : FIRST_GAP_MS << Math.min(MOST_DOUBLINGS, excessFailures);
  }

  static BrokerException refusal() {
    return new BrokerException(
        BrokerException.Reason.LIMIT_EXCEEDED,
        "There were too many wrong passwords. Try again in 10 seconds.");
  }
}
