package io.letomq.amqp.internal;

import io.letomq.core.settings.Setting;

/** The keys of an acceptor that concern AMQP. */
public final class AmqpSettings {
  public static final Setting<Integer> CREDITS =
      Setting.count(
          "amqp-credits", 1000, 1, 1_000_000, "The credit that a producer is given, in messages.");
  public static final Setting<Integer> LOW_CREDITS =
      Setting.count(
          "amqp-low-credits", 300, 0, "A producer's credit is renewed when it falls to this.");
  public static final Setting<Long> IDLE_TIMEOUT =
      Setting.millis(
          "amqp-idle-timeout",
          "60s",
          "Closes a connection that is silent for this long; 0 is never. Clients are told half.");
  public static final Setting<Long> MAX_FRAME_SIZE =
      Setting.bytes(
          "amqp-max-frame-size",
          "128KiB",
          "512",
          "1MiB",
          "The largest frame after login, from 512 bytes to 1 MiB.");
  public static final Setting<Boolean> USE_CORE_SUBSCRIPTION_NAMING =
      Setting.flag(
          "amqp-use-core-subscription-naming",
          false,
          "Names subscription queues as Core clients do, so that both kinds of client can share one.");

  private AmqpSettings() {}
}
