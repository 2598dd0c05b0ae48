package io.letomq.core.internal.queue;

import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Settings;
import java.util.random.RandomGenerator;

/** Decides what follows a failed delivery: another attempt, now or later, or a dead letter. */
final class Redelivery {
  private final int maxAttempts;
  private final long delayMs;
  private final double multiplier;
  private final double maxDelayMs;
  private final double spread;
  private final String deadLetterAddress;

  Redelivery(Settings address) {
    maxAttempts = address.get(AddressSettings.MAX_DELIVERY_ATTEMPTS);
    delayMs = address.get(AddressSettings.REDELIVERY_DELAY);
    multiplier = address.get(AddressSettings.REDELIVERY_DELAY_MULTIPLIER);
    long max = address.get(AddressSettings.MAX_REDELIVERY_DELAY);
    maxDelayMs = max < 0 ? 10.0 * delayMs : (double) max;
    spread = address.get(AddressSettings.REDELIVERY_COLLISION_AVOIDANCE_FACTOR);
    deadLetterAddress = address.get(AddressSettings.DEAD_LETTER_ADDRESS);
  }

  /**
   * A dead letter stays where it is: moving it again would only overwrite the note of its origin.
   */
  boolean holdsDeadLetters(Queue queue) {
    return queue.definition().address().equals(deadLetterAddress);
  }

  boolean keepsDeadLetters() {
    return !deadLetterAddress.isEmpty();
  }

  boolean isExhausted(Queue queue, int failures) {
    return maxAttempts >= 0 && failures >= Math.max(1, maxAttempts) && !holdsDeadLetters(queue);
  }

  long delayMs(int failures, RandomGenerator random) {
    if (delayMs <= 0) return 0;
    double delay = delayMs * Math.pow(multiplier, failures - 1);
    if (spread > 0) delay *= 1 + spread * (2 * random.nextDouble() - 1);
    return (long) Math.min(delay, Math.min(maxDelayMs, Long.MAX_VALUE / 4.0));
  }
}
