package io.letomq.core.internal.queue;

import static java.util.stream.Collectors.toMap;

import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.util.HashMap;
import java.util.Map;

/** A queue's settings, with its address's defaults filled in, read once. */
public final class QueuePolicy {
  private static final String DEFAULT_LAST_VALUE_KEY = "_AMQ_LVQ_NAME";
  private static final Map<String, String> DEFAULT_NAMES =
      Catalogue.of(QueueSettings.class).stream()
          .collect(toMap(Setting::name, AddressSettings::defaultName));

  private final Settings settings;
  private final Settings addressSettings;
  final boolean sqlConsumers;
  final int maxConsumers;

  final boolean purgeOnNoConsumers;
  final boolean exclusive;
  final String lastValueKey;
  final boolean nonDestructive;
  final int ringSize;
  final int consumersBeforeDispatch;
  final long delayBeforeDispatchMs;
  final int groupBuckets;
  final boolean groupRebalance;
  final boolean groupRebalancePauses;
  final String groupFirstKey;
  final boolean enabled;
  final boolean paused;
  final String noLocal;
  final boolean countBeforeDelivery;
  final boolean receipts;
  final Redelivery redelivery;

  private final long historyMs;
  private final long historyMaxBytes;

  public QueuePolicy(Settings own, Settings addressSettings, Settings broker) {
    Map<String, String> defaults = new HashMap<>();
    DEFAULT_NAMES.forEach(
        (name, source) -> {
          String text = addressSettings.texts().get(source);
          if (text != null) defaults.put(name, text);
        });
    this.settings = Settings.of(defaults).overriddenBy(own);
    this.addressSettings = addressSettings;
    maxConsumers = settings.get(QueueSettings.MAX_CONSUMERS);
    sqlConsumers = QueueSettings.hasSqlConsumers(settings);
    purgeOnNoConsumers = !sqlConsumers && settings.get(QueueSettings.PURGE_ON_NO_CONSUMERS);
    exclusive = settings.get(QueueSettings.EXCLUSIVE);
    String key = settings.get(QueueSettings.LAST_VALUE_KEY);
    lastValueKey =
        key.isEmpty() && settings.get(QueueSettings.LAST_VALUE) ? DEFAULT_LAST_VALUE_KEY : key;
    nonDestructive = settings.get(QueueSettings.NON_DESTRUCTIVE);
    ringSize = settings.get(QueueSettings.RING_SIZE);
    consumersBeforeDispatch = settings.get(QueueSettings.CONSUMERS_BEFORE_DISPATCH);
    delayBeforeDispatchMs = settings.get(QueueSettings.DELAY_BEFORE_DISPATCH);
    groupBuckets = settings.get(QueueSettings.GROUP_BUCKETS);
    groupRebalance = settings.get(QueueSettings.GROUP_REBALANCE);
    groupRebalancePauses = settings.get(QueueSettings.GROUP_REBALANCE_PAUSE_DISPATCH);
    groupFirstKey = settings.get(QueueSettings.GROUP_FIRST_KEY);
    enabled = settings.get(QueueSettings.ENABLED);
    paused = settings.get(QueueSettings.PAUSED);
    noLocal = settings.get(QueueSettings.NO_LOCAL);
    countBeforeDelivery = broker.get(BrokerSettings.PERSIST_DELIVERY_COUNT_BEFORE_DELIVERY);
    receipts = addressSettings.get(AddressSettings.SQL_RECEIPTS);
    redelivery = new Redelivery(addressSettings);
    historyMs = Math.max(0, addressSettings.get(AddressSettings.HISTORY));
    long maxBytes = addressSettings.get(AddressSettings.HISTORY_MAX_SIZE);
    historyMaxBytes = maxBytes < 0 ? Long.MAX_VALUE : maxBytes;
  }

  /** 0 if history is off. */
  public long historyMs() {
    return historyMs;
  }

  public long historyMaxBytes() {
    return historyMaxBytes;
  }

  /**
   * Checks a queue's own settings against each other.
   *
   * @throws BrokerException INVALID_ARGUMENT
   */
  public static void check(Settings own, boolean durable) {
    if (QueueSettings.hasSqlConsumers(own) && (!durable || own.get(QueueSettings.NON_DESTRUCTIVE)))
      throw new BrokerException(
          BrokerException.Reason.INVALID_ARGUMENT,
          "A queue with consumers: sql must be durable, and cannot be non-destructive. Remove one of those settings.");
  }

  public boolean isRing() {
    return ringSize >= 0;
  }

  public boolean isPaused() {
    return paused;
  }

  public Settings settings() {
    return settings;
  }

  public Settings addressSettings() {
    return addressSettings;
  }
}
