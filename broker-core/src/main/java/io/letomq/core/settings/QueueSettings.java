package io.letomq.core.settings;

/** A queue's own settings. One that is absent follows its address's {@code default-} setting. */
public final class QueueSettings {
  /** Who takes a queue's messages. */
  public enum Consumers {
    CLIENTS,
    SQL
  }

  public static final Setting<Consumers> CONSUMERS =
      Setting.choice(
          "consumers",
          Consumers.CLIENTS,
          "With sql, only leto.receive takes messages, and clients can only browse. It needs the PostgreSQL store.");

  public static final Setting<Integer> MAX_CONSUMERS =
      Setting.count("max-consumers", -1, -1, "Consumers at one time; -1 is any number.");
  public static final Setting<Boolean> PURGE_ON_NO_CONSUMERS =
      Setting.flag(
          "purge-on-no-consumers",
          false,
          "Empties the queue when its last consumer leaves, and takes nothing until the next arrives.");
  public static final Setting<Boolean> EXCLUSIVE =
      Setting.flag("exclusive", false, "Feeds one consumer until it leaves.");
  public static final Setting<Boolean> LAST_VALUE =
      Setting.flag(
          "last-value", false, "Keeps only the newest message for each value of _AMQ_LVQ_NAME.");
  public static final Setting<String> LAST_VALUE_KEY =
      Setting.text(
          "last-value-key", "", "Keeps only the newest message for each value of this property.");
  public static final Setting<Boolean> NON_DESTRUCTIVE =
      Setting.flag(
          "non-destructive",
          false,
          "Every consumer gets every message, and acknowledging removes none.");
  public static final Setting<Integer> RING_SIZE =
      Setting.count(
          "ring-size", -1, -1, "Drops the oldest waiting message beyond this many; -1 is off.");
  public static final Setting<Integer> CONSUMERS_BEFORE_DISPATCH =
      Setting.count(
          "consumers-before-dispatch", 0, 0, "Delivers only once this many consumers are there.");
  public static final Setting<Long> DELAY_BEFORE_DISPATCH =
      Setting.millis(
          "delay-before-dispatch",
          "-1",
          "Stops waiting for them this long after the first arrived.");
  public static final Setting<Integer> GROUP_BUCKETS =
      Setting.count(
          "group-buckets",
          -1,
          -1,
          "Hashes message groups into this many buckets; 0 ignores groups, -1 tracks each.");
  public static final Setting<Boolean> GROUP_REBALANCE =
      Setting.flag("group-rebalance", false, "Assigns groups afresh when a consumer arrives.");
  public static final Setting<Boolean> GROUP_REBALANCE_PAUSE_DISPATCH =
      Setting.flag(
          "group-rebalance-pause-dispatch",
          false,
          "Before that, waits until everything delivered is settled.");
  public static final Setting<String> GROUP_FIRST_KEY =
      Setting.text(
          "group-first-key",
          "",
          "A property set to true on a consumer's first message of a group.");
  public static final Setting<Boolean> AUTO_DELETE =
      Setting.flag(
          "auto-delete",
          false,
          "Deletes the queue once it has no consumer and few enough messages.");
  public static final Setting<Long> AUTO_DELETE_DELAY =
      Setting.millis("auto-delete-delay", "0", "How long it must have been without a consumer.");
  public static final Setting<Integer> AUTO_DELETE_MESSAGE_COUNT =
      Setting.count(
          "auto-delete-message-count",
          0,
          -1,
          "The most messages that it may hold; -1 is any number.");
  public static final Setting<Boolean> ENABLED =
      Setting.flag("enabled", true, "A disabled queue takes no new messages.");
  public static final Setting<Boolean> PAUSED =
      Setting.flag("paused", false, "A paused queue delivers nothing.");
  public static final Setting<String> NO_LOCAL =
      Setting.text("no-local", "", "Takes nothing sent under this client id.");

  private QueueSettings() {}

  public static boolean hasSqlConsumers(Settings queue) {
    return queue.get(CONSUMERS) == Consumers.SQL;
  }
}
