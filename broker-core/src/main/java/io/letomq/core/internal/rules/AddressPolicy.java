package io.letomq.core.internal.rules;

import io.letomq.core.internal.queue.AddressTotals;
import io.letomq.core.internal.queue.QueuePolicy;
import io.letomq.core.message.Header;
import io.letomq.core.message.Notes;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import java.util.Map;

/** The merged settings of an address, with those that every send needs read once. */
public final class AddressPolicy {
  private static final long FAR_BELOW = Long.MIN_VALUE / 2;

  private final Settings settings;
  private final Settings broker;
  private final QueuePolicy plainQueue;
  private final long maxBytes;
  private final int maxMessages;
  private final boolean limitsEachSubscription;
  private final AddressSettings.FullPolicy fullPolicy;
  private final boolean autoCreatesAddresses;
  private final int idCacheSize;
  private final int retroactiveCount;
  private final boolean noExpiry;
  private final long expiryDelayMs;
  private final long minExpiryDelayMs;
  private final long maxExpiryDelayMs;
  private final boolean notesIngress;
  private final boolean notesUser;
  private final boolean deadLettersUnrouted;

  AddressPolicy(Settings settings, Settings broker) {
    this.settings = settings;
    this.broker = broker;
    plainQueue = new QueuePolicy(Settings.NONE, settings, broker);
    maxBytes = settings.get(AddressSettings.MAX_SIZE_BYTES);
    maxMessages = settings.get(AddressSettings.MAX_SIZE_MESSAGES);
    limitsEachSubscription = settings.get(AddressSettings.MAX_SIZE_PER_SUBSCRIPTION);
    fullPolicy = settings.get(AddressSettings.ADDRESS_FULL_POLICY);
    autoCreatesAddresses = settings.get(AddressSettings.AUTO_CREATE_ADDRESSES);
    int ids = settings.get(AddressSettings.ID_CACHE_SIZE);
    idCacheSize = ids < 0 ? broker.get(BrokerSettings.ID_CACHE_SIZE) : ids;
    retroactiveCount = settings.get(AddressSettings.RETROACTIVE_MESSAGE_COUNT);
    noExpiry = settings.get(AddressSettings.NO_EXPIRY);
    expiryDelayMs = settings.get(AddressSettings.EXPIRY_DELAY);
    minExpiryDelayMs = settings.get(AddressSettings.MIN_EXPIRY_DELAY);
    maxExpiryDelayMs = settings.get(AddressSettings.MAX_EXPIRY_DELAY);
    notesIngress = settings.get(AddressSettings.ENABLE_INGRESS_TIMESTAMP);
    notesUser = broker.get(BrokerSettings.POPULATE_VALIDATED_USER);
    deadLettersUnrouted = settings.get(AddressSettings.SEND_TO_DLA_ON_NO_ROUTE);
  }

  public Settings settings() {
    return settings;
  }

  public AddressSettings.FullPolicy fullPolicy() {
    return fullPolicy;
  }

  public boolean autoCreatesAddresses() {
    return autoCreatesAddresses;
  }

  public int idCacheSize() {
    return idCacheSize;
  }

  public int retroactiveCount() {
    return retroactiveCount;
  }

  public boolean deadLettersUnrouted() {
    return deadLettersUnrouted;
  }

  public QueuePolicy queuePolicy(Settings own) {
    return own.equals(Settings.NONE) ? plainQueue : new QueuePolicy(own, settings, broker);
  }

  /** Whether a limit holds messages back, refuses or drops them, and so needs exact counts. */
  public boolean enforcesLimit() {
    return (maxBytes >= 0 || maxMessages >= 0) && fullPolicy != AddressSettings.FullPolicy.PAGE;
  }

  /** Whether these queues would be at the limit with so much more, or less, in them. */
  public boolean isFull(AddressTotals queues, long moreMessages, long moreBytes) {
    return excessBytes(queues) + moreBytes >= 0 || excessMessages(queues) + moreMessages >= 0;
  }

  /** How far these queues are past the limit. It is negative below it. */
  public long excessBytes(AddressTotals queues) {
    return maxBytes < 0 ? FAR_BELOW : held(queues.bytes) - maxBytes;
  }

  public long excessMessages(AddressTotals queues) {
    return maxMessages < 0 ? FAR_BELOW : held(queues.messages) - maxMessages;
  }

  private long held(AddressTotals.Total total) {
    return limitsEachSubscription ? total.withFullestSubscription() : total.inAllQueues();
  }

  /**
   * The header of a message that arrives now, with the lifetime and notes that the address gives
   * it.
   */
  public Header stamp(Header sent, String user, long nowMs) {
    long expiresAtMs = expiresAtMs(sent.expiresAtMs(), nowMs);
    Header header = expiresAtMs == sent.expiresAtMs() ? sent : sent.withExpiresAtMs(expiresAtMs);
    if (notesIngress) header = header.plusNotes(Map.of(Notes.INGRESS_TIMESTAMP, nowMs));
    return notesUser ? header.plusNotes(Map.of(Notes.VALIDATED_USER, user)) : header;
  }

  private long expiresAtMs(long askedMs, long nowMs) {
    if (noExpiry) return 0;
    if (expiryDelayMs >= 0) return askedMs == 0 ? nowMs + expiryDelayMs : askedMs;
    if (maxExpiryDelayMs >= 0 && (askedMs == 0 || askedMs - nowMs > maxExpiryDelayMs))
      return nowMs + maxExpiryDelayMs;
    if (minExpiryDelayMs >= 0 && askedMs != 0 && askedMs - nowMs < minExpiryDelayMs)
      return nowMs + minExpiryDelayMs;
    return askedMs;
  }
}
