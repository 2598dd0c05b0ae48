package io.letomq.core.settings;

import io.letomq.core.message.RoutingType;
import java.util.Locale;
import java.util.Set;

/** The settings of an entry under {@code address-settings}. */
public final class AddressSettings {
  /** What happens to a send when its address has reached its maximum size. */
  public enum FullPolicy {
    PAGE,
    BLOCK,
    FAIL,
    DROP
  }

  /** What happens to a consumer that is slower than the threshold. */
  public enum SlowConsumerPolicy {
    NOTIFY,
    KILL
  }

  /** The time in which the slow-consumer threshold is counted. */
  public enum RateUnit {
    MESSAGES_PER_SECOND,
    MESSAGES_PER_MINUTE,
    MESSAGES_PER_HOUR,
    MESSAGES_PER_DAY
  }

  /** Whether what leaves the configuration is deleted. */
  public enum DeletionPolicy {
    OFF,
    FORCE
  }

  public static final Setting<Boolean> AUTO_CREATE_ADDRESSES =
      Setting.flag("auto-create-addresses", true, "Makes an address when a client first names it.");
  public static final Setting<Boolean> AUTO_CREATE_QUEUES =
      Setting.flag("auto-create-queues", true, "Makes a queue when a client first names it.");
  public static final Setting<RoutingType> DEFAULT_ADDRESS_ROUTING_TYPE =
      Setting.choice(
          "default-address-routing-type",
          RoutingType.ANYCAST,
          "What a new name is when the client does not say.");
  public static final Setting<RoutingType> DEFAULT_QUEUE_ROUTING_TYPE =
      Setting.choice(
          "default-queue-routing-type",
          RoutingType.ANYCAST,
          "What a new address::queue is when neither the client nor the address says.");
  public static final Setting<Boolean> AUTO_DELETE_QUEUES =
      Setting.flag(
          "auto-delete-queues",
          false,
          "Deletes a queue made on demand once it has no consumer and few enough messages.");
  public static final Setting<Boolean> AUTO_DELETE_CREATED_QUEUES =
      Setting.flag(
          "auto-delete-created-queues",
          false,
          "The same for a queue that a client made on purpose.");
  public static final Setting<Long> AUTO_DELETE_QUEUES_DELAY =
      Setting.millis(
          "auto-delete-queues-delay",
          "0",
          "How long such a queue must have been without a consumer.");
  public static final Setting<Integer> AUTO_DELETE_QUEUES_MESSAGE_COUNT =
      Setting.count(
          "auto-delete-queues-message-count",
          0,
          -1,
          "The most messages that such a queue may hold; -1 is any number.");
  public static final Setting<Boolean> AUTO_DELETE_ADDRESSES =
      Setting.flag(
          "auto-delete-addresses",
          false,
          "Deletes an address made on demand once it has no queue.");
  public static final Setting<Long> AUTO_DELETE_ADDRESSES_DELAY =
      Setting.millis(
          "auto-delete-addresses-delay",
          "0",
          "How long such an address must have been without a queue.");
  public static final Setting<Long> QUEUE_TTL =
      Setting.millis(
          "queue-ttl",
          "-1",
          "Deletes a queue, with its messages, after this long with no consumer and no send. Spares configured queues.");
  public static final Setting<DeletionPolicy> CONFIG_DELETE_QUEUES =
      Setting.choice(
          "config-delete-queues",
          DeletionPolicy.OFF,
          "FORCE deletes a configured queue, with its messages, when it leaves the configuration.");
  public static final Setting<DeletionPolicy> CONFIG_DELETE_ADDRESSES =
      Setting.choice(
          "config-delete-addresses",
          DeletionPolicy.OFF,
          "FORCE deletes a configured address, with its configured queues, when it leaves the configuration.");

  public static final Setting<Long> REDISTRIBUTION_DELAY =
      Setting.millis(
          "redistribution-delay",
          "0",
          "In a cluster, how long after a consumer has left messages may move to consumers on other members; -1 for never.");

  public static final Setting<Integer> MAX_DELIVERY_ATTEMPTS =
      Setting.count(
          "max-delivery-attempts",
          10,
          -1,
          "Failed deliveries after which a message is a dead letter; -1 is endless.");
  public static final Setting<Long> REDELIVERY_DELAY =
      Setting.millis(
          "redelivery-delay", "0", "The wait before a failed message is delivered again.");
  public static final Setting<Double> REDELIVERY_DELAY_MULTIPLIER =
      Setting.factor(
          "redelivery-delay-multiplier",
          1.0,
          0,
          1000,
          "Multiplies the wait at each further failure.");
  public static final Setting<Long> MAX_REDELIVERY_DELAY =
      Setting.millis(
          "max-redelivery-delay", "-1", "The longest wait; -1 is ten times redelivery-delay.");
  public static final Setting<Double> REDELIVERY_COLLISION_AVOIDANCE_FACTOR =
      Setting.factor(
          "redelivery-collision-avoidance-factor",
          0.0,
          0,
          1,
          "Varies the wait at random by up to this share.");
  public static final Setting<String> DEAD_LETTER_ADDRESS =
      Setting.text("dead-letter-address", "DLQ", "Where dead letters go; empty drops them.");
  public static final Setting<Boolean> AUTO_CREATE_DEAD_LETTER_RESOURCES =
      Setting.flag(
          "auto-create-dead-letter-resources",
          false,
          "Gives each address a queue of its own on the dead-letter address.");
  public static final Setting<String> DEAD_LETTER_QUEUE_PREFIX =
      Setting.text(
          "dead-letter-queue-prefix", "DLQ.", "Stands before the address in that queue's name.");
  public static final Setting<String> DEAD_LETTER_QUEUE_SUFFIX =
      Setting.text(
          "dead-letter-queue-suffix", "", "Stands after the address in that queue's name.");
  public static final Setting<Boolean> SEND_TO_DLA_ON_NO_ROUTE =
      Setting.flag(
          "send-to-dla-on-no-route",
          false,
          "Makes a dead letter of a message that no queue takes. For one sent from SQL the default is true.");

  public static final Setting<Boolean> SQL_RECEIPTS =
      Setting.flag(
          "sql-receipts",
          false,
          "Gives each durable delivery the property _LETO_RECEIPT, for leto.acknowledge in SQL.");

  public static final Setting<String> EXPIRY_ADDRESS =
      Setting.text("expiry-address", "ExpiryQueue", "Where expired messages go; empty drops them.");
  public static final Setting<Long> EXPIRY_DELAY =
      Setting.millis("expiry-delay", "-1", "The lifetime of a message that has none of its own.");
  public static final Setting<Long> MIN_EXPIRY_DELAY =
      Setting.millis("min-expiry-delay", "-1", "Raises a shorter lifetime to this.");
  public static final Setting<Long> MAX_EXPIRY_DELAY =
      Setting.millis("max-expiry-delay", "-1", "Lowers a longer or endless lifetime to this.");
  public static final Setting<Boolean> NO_EXPIRY =
      Setting.flag("no-expiry", false, "Removes every message's lifetime.");
  public static final Setting<Boolean> AUTO_CREATE_EXPIRY_RESOURCES =
      Setting.flag(
          "auto-create-expiry-resources",
          false,
          "Gives each address a queue of its own on the expiry address.");
  public static final Setting<String> EXPIRY_QUEUE_PREFIX =
      Setting.text(
          "expiry-queue-prefix", "EXP.", "Stands before the address in that queue's name.");
  public static final Setting<String> EXPIRY_QUEUE_SUFFIX =
      Setting.text("expiry-queue-suffix", "", "Stands after the address in that queue's name.");

  public static final Setting<Long> MAX_SIZE_BYTES =
      Setting.bytes(
          "max-size-bytes", "-1", "The bytes in an address's queues at which it is full.");
  public static final Setting<Integer> MAX_SIZE_MESSAGES =
      Setting.count(
          "max-size-messages", -1, -1, "The messages in an address's queues at which it is full.");
  public static final Setting<Boolean> MAX_SIZE_PER_SUBSCRIPTION =
      Setting.flag(
          "max-size-per-subscription",
          false,
          "Of an address's multicast queues, only the fullest counts towards its limits.");
  public static final Setting<FullPolicy> ADDRESS_FULL_POLICY =
      Setting.choice(
          "address-full-policy",
          FullPolicy.PAGE,
          "A full address keeps further messages in the store alone (PAGE), holds senders (BLOCK), refuses (FAIL) or discards (DROP).");
  public static final Setting<Integer> ID_CACHE_SIZE =
      Setting.count(
          "id-cache-size", -1, -1, "Duplicate ids remembered; -1 follows the top-level setting.");
  public static final Setting<Integer> RETROACTIVE_MESSAGE_COUNT =
      Setting.count(
          "retroactive-message-count",
          0,
          0,
          "How many of the latest messages a new queue starts with.");
  public static final Setting<Long> HISTORY =
      Setting.of(
          "history",
          "off",
          "How long a message is kept after it has left its queue, such as 7d.",
          text ->
              Set.of("off", "false").contains(text.strip().toLowerCase(Locale.ROOT))
                  ? -1
                  : Quantities.millis(text));
  public static final Setting<Long> HISTORY_MAX_SIZE =
      Setting.bytes(
          "history-max-size",
          "1GiB",
          "The most history that an address keeps; the oldest goes first. -1 is no limit.");
  public static final Setting<Boolean> ENABLE_INGRESS_TIMESTAMP =
      Setting.flag(
          "enable-ingress-timestamp",
          false,
          "Notes the time of arrival on each message as _AMQ_INGRESS_TIMESTAMP.");
  public static final Setting<Long> DEFAULT_CONSUMER_WINDOW_SIZE =
      Setting.bytes(
          "default-consumer-window-size", "1MiB", "The prefetch suggested to Core clients.");

  public static final Setting<Integer> SLOW_CONSUMER_THRESHOLD =
      Setting.count(
          "slow-consumer-threshold",
          -1,
          -1,
          "The rate of acknowledgement under which a consumer with work waiting is slow; -1 is off.");
  public static final Setting<RateUnit> SLOW_CONSUMER_THRESHOLD_MEASUREMENT_UNIT =
      Setting.choice(
          "slow-consumer-threshold-measurement-unit",
          RateUnit.MESSAGES_PER_SECOND,
          "The unit of that rate.");
  public static final Setting<SlowConsumerPolicy> SLOW_CONSUMER_POLICY =
      Setting.choice(
          "slow-consumer-policy",
          SlowConsumerPolicy.NOTIFY,
          "NOTIFY sends a notification; KILL also closes the connection.");
  // Artemis counts this one in seconds, and people copy their values.
  public static final Setting<Long> SLOW_CONSUMER_CHECK_PERIOD =
      Setting.of(
          "slow-consumer-check-period",
          "5s",
          "How often the rate is checked. A bare number is seconds.",
          text -> Quantities.millis(text.strip().matches("\\d+") ? text.strip() + "s" : text));

  public static final Setting<Integer> DEFAULT_MAX_CONSUMERS =
      defaultOf(QueueSettings.MAX_CONSUMERS);
  public static final Setting<Boolean> DEFAULT_PURGE_ON_NO_CONSUMERS =
      defaultOf(QueueSettings.PURGE_ON_NO_CONSUMERS);
  public static final Setting<Boolean> DEFAULT_EXCLUSIVE_QUEUE = defaultOf(QueueSettings.EXCLUSIVE);
  public static final Setting<Boolean> DEFAULT_LAST_VALUE_QUEUE =
      defaultOf(QueueSettings.LAST_VALUE);
  public static final Setting<String> DEFAULT_LAST_VALUE_KEY =
      defaultOf(QueueSettings.LAST_VALUE_KEY);
  public static final Setting<Boolean> DEFAULT_NON_DESTRUCTIVE =
      defaultOf(QueueSettings.NON_DESTRUCTIVE);
  public static final Setting<Integer> DEFAULT_RING_SIZE = defaultOf(QueueSettings.RING_SIZE);
  public static final Setting<Integer> DEFAULT_CONSUMERS_BEFORE_DISPATCH =
      defaultOf(QueueSettings.CONSUMERS_BEFORE_DISPATCH);
  public static final Setting<Long> DEFAULT_DELAY_BEFORE_DISPATCH =
      defaultOf(QueueSettings.DELAY_BEFORE_DISPATCH);
  public static final Setting<Integer> DEFAULT_GROUP_BUCKETS =
      defaultOf(QueueSettings.GROUP_BUCKETS);
  public static final Setting<Boolean> DEFAULT_GROUP_REBALANCE =
      defaultOf(QueueSettings.GROUP_REBALANCE);
  public static final Setting<Boolean> DEFAULT_GROUP_REBALANCE_PAUSE_DISPATCH =
      defaultOf(QueueSettings.GROUP_REBALANCE_PAUSE_DISPATCH);
  public static final Setting<String> DEFAULT_GROUP_FIRST_KEY =
      defaultOf(QueueSettings.GROUP_FIRST_KEY);

  private AddressSettings() {}

  private static <T> Setting<T> defaultOf(Setting<T> own) {
    String description = "Default of a queue's %s.".formatted(own.name());
    return Setting.of(defaultName(own), own.defaultText(), description, own.parser());
  }

  /** The name under which an address gives the default of a queue's setting, if it can. */
  public static String defaultName(Setting<?> ofQueue) {
    return switch (ofQueue.name()) {
      case "exclusive", "last-value" -> "default-" + ofQueue.name() + "-queue";
      case "auto-delete-delay" -> AUTO_DELETE_QUEUES_DELAY.name();
      case "auto-delete-message-count" -> AUTO_DELETE_QUEUES_MESSAGE_COUNT.name();
      default -> "default-" + ofQueue.name();
    };
  }
}
