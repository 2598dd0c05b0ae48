package io.letomq.core.internal.connection;

import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Settings;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices a consumer that settles less than its address asks for, although it had enough to do.
 * Owned by the loop.
 */
final class SlowConsumerWatch {
  private static final Logger LOG = LoggerFactory.getLogger(SlowConsumerWatch.class);
  private static final long SHORTEST_PERIOD_MS = 100;

  private final ClientConsumer consumer;
  private final long periodMs;
  private final double expected;
  private final boolean kills;
  private long settledBefore;
  private long availableBefore;

  private SlowConsumerWatch(ClientConsumer consumer, Settings settings, int threshold) {
    this.consumer = consumer;
    long unitMs =
        switch (settings.get(AddressSettings.SLOW_CONSUMER_THRESHOLD_MEASUREMENT_UNIT)) {
          case MESSAGES_PER_SECOND -> TimeUnit.SECONDS.toMillis(1);
          case MESSAGES_PER_MINUTE -> TimeUnit.MINUTES.toMillis(1);
          case MESSAGES_PER_HOUR -> TimeUnit.HOURS.toMillis(1);
          case MESSAGES_PER_DAY -> TimeUnit.DAYS.toMillis(1);
        };
    // A period in which not even one message is expected would prove nothing.
    periodMs =
        Math.max(
            Math.max(SHORTEST_PERIOD_MS, settings.get(AddressSettings.SLOW_CONSUMER_CHECK_PERIOD)),
            unitMs / threshold);
    expected = (double) threshold * periodMs / unitMs;
    kills =
        settings.get(AddressSettings.SLOW_CONSUMER_POLICY)
            == AddressSettings.SlowConsumerPolicy.KILL;
  }

  static void start(ClientConsumer consumer) {
    Settings settings = consumer.subscriber().queue().policy().addressSettings();
    int threshold = settings.get(AddressSettings.SLOW_CONSUMER_THRESHOLD);
    if (threshold > 0) new SlowConsumerWatch(consumer, settings, threshold).watch();
  }

  private void watch() {
    QueueConsumer subscriber = consumer.subscriber();
    settledBefore = subscriber.settledCount();
    availableBefore = subscriber.backlog();
    consumer.session.connection.broker.loop.schedule(this::check, periodMs);
  }

  private void check() {
    QueueConsumer subscriber = consumer.subscriber();
    if (subscriber.isClosed()) return;
    long settled = subscriber.settledCount() - settledBefore;
    boolean hadWork =
        availableBefore > settled
            && settled + subscriber.backlog() >= expected
            && subscriber.queue().mayDeliver();
    if (settled < expected && hadWork) report(subscriber.queue(), settled);
    watch();
  }

  private void report(Queue queue, long settled) {
    ClientConnection connection = consumer.session.connection;
    String finding =
        "A consumer of queue '%s' settled %d messages in %d ms, fewer than slow-consumer-threshold asks for."
            .formatted(queue.name(), settled, periodMs);
    connection.announce(Notifier.Type.CONSUMER_SLOW, consumer::describe);
    if (!kills) return;
    LOG.warn("{} Closing its connection from {}.", finding, connection.client().remoteAddress());
    connection.disconnect(
        new BrokerException(
            BrokerException.Reason.SLOW_CONSUMER,
            finding + " Consume faster, or lower the threshold."));
  }
}
