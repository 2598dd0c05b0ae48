package io.letomq.mqtt.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.session.Session;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.codec.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * The stored contents of one session. Each has a record, so that a change rewrites nothing else.
 */
public final class SessionRecords {
  private static final String SUBSCRIPTIONS = "mqtt.subscriptions";
  private static final String EXCHANGES = "mqtt.exchanges";
  private static final String INBOUND = "in/";
  private static final String OUTBOUND = "out/";

  private final String clientId;
  private final String prefix;

  public SessionRecords(String clientId) {
    this.clientId = clientId;
    // With the length in front, no client's keys continue another's prefix.
    this.prefix = clientId.length() + ":" + clientId + "/";
  }

  /**
   * Adds or replaces a subscription.
   *
   * @throws Violation if the filter is too long
   */
  public Change.ToRecord put(Subscription subscription) {
    String key = prefix + subscription.filter();
    if (key.getBytes(UTF_8).length > StoredRecord.MAX_KEY_BYTES) {
      throw new Violation(
          Reason.TOPIC_FILTER_INVALID,
          "the client identifier and the filter together exceed "
              + StoredRecord.MAX_KEY_BYTES
              + " bytes; shorten one");
    }
    return RecordCodec.put(
        SUBSCRIPTIONS,
        key,
        RecordCodec.writer()
            .text(clientId)
            .text(subscription.filter())
            .number(subscription.options())
            .number(subscription.identifier()));
  }

  /** The record of a session from another broker, which did not say whose it is. */
  public Change.ToRecord putUnowned(long nowMs) {
    return new SessionRecord(SessionRecord.UNOWNED, ConnectRequest.NEVER_EXPIRES, nowMs, List.of())
        .put(clientId);
  }

  public Change.ToRecord deleteSubscription(String filter) {
    return new Change.DeleteRecord(SUBSCRIPTIONS, prefix + filter);
  }

  public Change.ToRecord putUnreleased(int packetId) {
    return RecordCodec.put(
        EXCHANGES, prefix + INBOUND + packetId, RecordCodec.writer().number(packetId));
  }

  public Change.ToRecord deleteUnreleased(int packetId) {
    return new Change.DeleteRecord(EXCHANGES, prefix + INBOUND + packetId);
  }

  public Change.ToRecord put(InFlightMessage exchange) {
    return RecordCodec.put(
        EXCHANGES, prefix + OUTBOUND + exchange.packetId(), exchange.write(RecordCodec.writer()));
  }

  public Change.ToRecord deleteExchange(int packetId) {
    return new Change.DeleteRecord(EXCHANGES, prefix + OUTBOUND + packetId);
  }

  List<Change.ToRecord> deleteAll(SessionContents contents) {
    List<Change.ToRecord> changes = new ArrayList<>();
    contents
        .subscriptions()
        .forEach(subscription -> changes.add(deleteSubscription(subscription.filter())));
    contents.unreleased().forEach(packetId -> changes.add(deleteUnreleased(packetId)));
    contents.exchanges().forEach(exchange -> changes.add(deleteExchange(exchange.packetId())));
    changes.add(new Change.DeleteRecord(SessionRecord.SPACE, clientId));
    return changes;
  }

  CompletableFuture<SessionContents> read(Session session) {
    SessionContents contents = SessionContents.empty();
    return allOf(
            subscriptions(session).thenAccept(contents.subscriptions()::addAll),
            RecordCodec.scan(
                session,
                EXCHANGES,
                prefix,
                record -> {
                  BinaryReader in = RecordCodec.reader(record);
                  if (record.key().startsWith(INBOUND, prefix.length()))
                    contents.unreleased().add((int) in.number());
                  else contents.exchanges().add(InFlightMessage.read(in));
                }))
        .thenApply(done -> contents);
  }

  CompletableFuture<List<Subscription>> subscriptions(Session session) {
    List<Subscription> found = new ArrayList<>();
    return RecordCodec.scan(
            session,
            SUBSCRIPTIONS,
            prefix,
            record -> readSubscription(record, (owner, subscription) -> found.add(subscription)))
        .thenApply(done -> found);
  }

  /** Visits the subscriptions of all sessions, each with its client identifier. */
  static CompletableFuture<Void> scanSubscriptions(
      Session session, BiConsumer<String, Subscription> visitor) {
    return RecordCodec.scan(
        session, SUBSCRIPTIONS, "", record -> readSubscription(record, visitor));
  }

  private static void readSubscription(
      StoredRecord record, BiConsumer<String, Subscription> visitor) {
    BinaryReader in = RecordCodec.reader(record);
    visitor.accept(in.text(), new Subscription(in.text(), (int) in.number(), (int) in.number()));
  }
}
