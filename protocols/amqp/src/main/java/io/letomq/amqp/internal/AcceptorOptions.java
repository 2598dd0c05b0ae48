package io.letomq.amqp.internal;

import io.letomq.core.settings.Settings;
import io.letomq.transport.Prefixes;

/** The settings of its acceptor that hold for one connection, read once. */
record AcceptorOptions(
    int credits,
    int lowCredits,
    long idleTimeoutMs,
    int frameBytes,
    boolean coreSubscriptionNames,
    Prefixes prefixes) {

  static AcceptorOptions of(Settings acceptor) {
    int credits = acceptor.get(AmqpSettings.CREDITS);
    return new AcceptorOptions(
        credits,
        Math.min(acceptor.get(AmqpSettings.LOW_CREDITS), credits - 1),
        acceptor.get(AmqpSettings.IDLE_TIMEOUT),
        acceptor.get(AmqpSettings.MAX_FRAME_SIZE).intValue(),
        acceptor.get(AmqpSettings.USE_CORE_SUBSCRIPTION_NAMING),
        Prefixes.of(acceptor));
  }
}
