package io.letomq.core.settings;

/** The engine's settings at the top level of the configuration. */
public final class BrokerSettings {
  public static final Setting<String> NAME =
      Setting.text("name", "leto", "This node's name in logs and listings.");
  public static final Setting<Long> GLOBAL_MAX_SIZE =
      Setting.bytes(
          "global-max-size",
          "-1",
          "Memory for messages wherever they are: in queues, transactions, commits and socket buffers; -1 is half the heap.");
  public static final Setting<Long> MESSAGE_EXPIRY_SCAN_PERIOD =
      Setting.millis(
          "message-expiry-scan-period",
          "30s",
          "How often queues are searched for expired messages.");
  public static final Setting<Long> ADDRESS_QUEUE_SCAN_PERIOD =
      Setting.millis(
          "address-queue-scan-period",
          "30s",
          "How often unused queues and addresses are looked for.");
  public static final Setting<Long> TRANSACTION_TIMEOUT =
      Setting.millis(
          "transaction-timeout",
          "5m",
          "An XA branch that is not finished or prepared after this long is rolled back, unless its manager set another time. A local transaction has no timeout.");
  public static final Setting<Long> TRANSACTION_TIMEOUT_SCAN_PERIOD =
      Setting.millis(
          "transaction-timeout-scan-period",
          "1s",
          "How often XA branches are checked for their timeout.");
  public static final Setting<Long> CONNECTION_TTL_OVERRIDE =
      Setting.millis(
          "connection-ttl-override",
          "-1",
          "Closes a connection that is silent for this long, whatever its client asked for.");
  public static final Setting<Long> CONNECTION_TTL_CHECK_INTERVAL =
      Setting.millis(
          "connection-ttl-check-interval", "2s", "How often connections are checked for silence.");
  public static final Setting<Integer> ID_CACHE_SIZE =
      Setting.count("id-cache-size", 20_000, 0, "Duplicate ids remembered for each address.");
  public static final Setting<Boolean> PERSIST_ID_CACHE =
      Setting.flag("persist-id-cache", true, "Whether duplicate ids survive a restart.");
  public static final Setting<Boolean> PERSIST_DELIVERY_COUNT_BEFORE_DELIVERY =
      Setting.flag(
          "persist-delivery-count-before-delivery",
          false,
          "Stores each delivery attempt before it is made, so that a crash counts it. Costs a write for each delivery.");
  public static final Setting<Boolean> POPULATE_VALIDATED_USER =
      Setting.flag(
          "populate-validated-user",
          false,
          "Notes the sender's login on each message as _AMQ_VALIDATED_USER.");

  private BrokerSettings() {}

  /** {@link #GLOBAL_MAX_SIZE} with its default worked out. */
  public static long globalMaxBytes(Settings settings) {
    long configured = settings.get(GLOBAL_MAX_SIZE);
    return configured < 0 ? Runtime.getRuntime().maxMemory() / 2 : configured;
  }
}
