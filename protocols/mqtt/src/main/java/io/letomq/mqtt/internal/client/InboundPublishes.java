package io.letomq.mqtt.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.Upload;
import io.letomq.core.settings.Limits;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.PacketType;
import io.letomq.mqtt.internal.codec.Property;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.MqttFormat;
import io.letomq.mqtt.internal.message.Topics;
import io.letomq.mqtt.internal.state.RetainedTopics;
import io.letomq.mqtt.internal.state.Retention;
import io.letomq.mqtt.internal.state.SessionRecords;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** What a client publishes. It is acknowledged once it is durable, in the order of arrival. */
final class InboundPublishes {
  /** Leaves room in a stored record for the properties. */
  private static final long MAX_RETAINED_BYTES =
      StoredRecord.MAX_VALUE_BYTES - Message.MAX_INLINE_BYTES;

  /**
   * A long PUBLISH that is still arriving. If it is to be retained, a copy of its payload grows
   * too.
   */
  private record Arriving(
      Packet.Publish start, Message message, Upload rest, @Nullable ByteBuf payload) {}

  private record Answer(int qos, int packetId, CompletableFuture<Void> outcome) {}

  private final MqttContext context;
  private final Limits limits;
  private final RetainedTopics retained;
  private final int maxRetainedMessages;
  private final int receiveMaximum;
  private final int topicAliasMaximum;
  private final long maxRetainedBytes;
  private final Map<Long, String> topicAliases = new HashMap<>();
  private final Map<Integer, CompletableFuture<Void>> unreleased = new HashMap<>();
  private final ArrayDeque<Answer> answers = new ArrayDeque<>(0);
  private @Nullable Arriving arriving;

  InboundPublishes(
      MqttContext context, Limits limits, RetainedTopics retained, List<Integer> unreleasedIds) {
    this.context = context;
    this.limits = limits;
    this.retained = retained;
    maxRetainedMessages = context.settings().get(MqttSettings.MAX_RETAINED_MESSAGES);
    receiveMaximum = context.settings().get(MqttSettings.RECEIVE_MAXIMUM);
    topicAliasMaximum = context.settings().get(MqttSettings.TOPIC_ALIAS_MAXIMUM);
    maxRetainedBytes =
        AcceptorSettings.sizeLimit(
            context.settings(), MqttSettings.MAX_RETAINED_SIZE, MAX_RETAINED_BYTES);
    unreleasedIds.forEach(packetId -> unreleased.put(packetId, allOf()));
  }

  static void checkTopics(Packet.Publish publish) {
    if (!Topics.isName(publish.topic())) {
      throw new Violation(
          Reason.TOPIC_NAME_INVALID, "a topic name cannot be empty or contain + or #");
    }
    String responseTopic = publish.properties().text(Property.RESPONSE_TOPIC);
    if (responseTopic != null && !Topics.isName(responseTopic)) {
      throw Violation.protocolError("a response topic cannot be empty or contain + or #");
    }
  }

  void publish(Packet.Publish received) {
    Packet.Publish publish = withAliasResolved(received);
    checkTopics(publish);
    CompletableFuture<Void> original =
        publish.qos() == 2 ? unreleased.get(publish.packetId()) : null;
    if (publish.qos() > 0) checkQuota(original != null);
    if (original != null) {
      answer(publish, original);
      return;
    }
    try {
      Message message = messageOf(publish);
      checkProperties(publish, message);
      if (publish.retain()) checkRetainedSize(publish.payload().length);
      if (publish.continues()) {
        ByteBuf payload = publish.retain() ? Unpooled.buffer().writeBytes(publish.payload()) : null;
        Upload rest = context.session().upload(message.header().destination());
        arriving = new Arriving(publish, message, rest, payload);
      } else {
        Retention retention = Retention.of(context.clientId(), publish, message);
        answer(publish, send(publish, message, null, retention));
      }
    } catch (Violation | BrokerException refusal) {
      answer(publish, failedFuture(refusal));
    }
  }

  void continuePayload(Packet.MorePayload more) {
    Arriving large = arriving;
    // The rest of a duplicate, or of a message that has been refused.
    if (large == null) return;
    ByteBuf payload = large.payload();
    try {
      if (payload != null)
        checkRetainedSize(payload.writeBytes(more.bytes().duplicate()).readableBytes());
      large.rest().append(more.bytes());
      if (!more.last()) return;
      Retention retention = null;
      if (payload != null) {
        Packet.Publish whole = large.start().withWholePayload(payload.nioBuffer());
        retention = Retention.of(context.clientId(), whole, messageOf(whole));
      }
      answer(large.start(), send(large.start(), large.message(), large.rest(), retention));
    } catch (Violation | BrokerException refusal) {
      large.rest().abort();
      answer(large.start(), failedFuture(refusal));
    }
    arriving = null;
  }

  /** PUBREL. The identifier must be durably free before the client uses it for a new message. */
  void release(int packetId) {
    CompletableFuture<Void> accepted = unreleased.remove(packetId);
    if (accepted == null) {
      Violation unknown =
          new Violation(
              Reason.PACKET_ID_NOT_FOUND, "no message awaits release under this identifier");
      // This may repeat a PUBREL whose record is still being deleted.
      context.after(
          context.session().sync(),
          () -> context.acknowledge(PacketType.PUBCOMP, packetId, unknown));
      return;
    }
    context.after(
        accepted.thenCompose(done -> context.store(records -> records.deleteUnreleased(packetId))),
        () -> context.acknowledge(PacketType.PUBCOMP, packetId, null));
  }

  private Message messageOf(Packet.Publish publish) {
    return MqttFormat.message(publish, System.currentTimeMillis(), context.wildcards());
  }

  /** In a transaction, if a record is written together with the message. */
  private CompletableFuture<Void> send(
      Packet.Publish publish,
      Message message,
      @Nullable Upload rest,
      @Nullable Retention retention) {
    SessionRecords records = publish.qos() == 2 ? context.records() : null;
    if (records == null && retention == null) return sendIn(context.session(), message, rest);
    if (retention != null) retained.checkRoom(retention, maxRetainedMessages);
    Transaction transaction = context.session().begin();
    sendIn(transaction, message, rest);
    if (records != null) transaction.write(records.putUnreleased(publish.packetId()));
    return retained.commit(transaction, retention);
  }

  private static CompletableFuture<Void> sendIn(Scope scope, Message start, @Nullable Upload rest) {
    return rest == null ? scope.send(start) : scope.send(start, rest);
  }

  private void answer(Packet.Publish publish, CompletableFuture<Void> outcome) {
    if (publish.qos() == 0) {
      outcome.whenComplete(
          (done, failure) -> {
            if (failure != null) refusedAtMostOnce(failure);
          });
      return;
    }
    if (publish.qos() == 2) unreleased.put(publish.packetId(), outcome);
    answers.add(new Answer(publish.qos(), publish.packetId(), outcome));
    outcome.whenComplete((done, failure) -> sendAnswers());
  }

  /**
   * A full address may drop such a message; any other refusal is a mistake that the client should
   * learn of.
   */
  private void refusedAtMostOnce(Throwable failure) {
    boolean merelyFull =
        Failures.unwrap(failure) instanceof BrokerException refusal
            && refusal.reason() == BrokerException.Reason.ADDRESS_FULL;
    if (!merelyFull) context.disconnect().accept(Violation.of(failure, Reason.TOPIC_NAME_INVALID));
  }

  private void sendAnswers() {
    while (!answers.isEmpty() && answers.peek().outcome().isDone()) {
      Answer answer = answers.remove();
      PacketType type = answer.qos() == 1 ? PacketType.PUBACK : PacketType.PUBREC;
      try {
        answer.outcome().join();
        context.acknowledge(type, answer.packetId(), null);
      } catch (CompletionException failure) {
        Violation why = Violation.of(failure, Reason.TOPIC_NAME_INVALID);
        unreleased.remove(answer.packetId(), answer.outcome());
        // An older client would take any acknowledgement for a confirmation.
        boolean tellable = context.encoder().isVersion5() && why.reason() != Reason.SHUTTING_DOWN;
        if (tellable) context.acknowledge(type, answer.packetId(), why);
        else context.disconnect().accept(why);
      }
    }
  }

  private void checkQuota(boolean duplicate) {
    int limit = context.encoder().isVersion5() && !duplicate ? receiveMaximum : 0xFFFF;
    if (answers.size() >= limit || (!duplicate && unreleased.size() >= limit)) {
      throw new Violation(
          Reason.RECEIVE_MAXIMUM_EXCEEDED,
          "more than " + limit + " messages are unacknowledged (mqtt-receive-maximum)");
    }
  }

  private void checkProperties(Packet.Publish publish, Message message) {
    BrokerException.requireWithin(limits.properties(), publish.properties().count());
    BrokerException.requireWithin(limits.headerSize(), message.size() - publish.payload().length);
  }

  private void checkRetainedSize(int payloadBytes) {
    if (payloadBytes > maxRetainedBytes) {
      throw new Violation(
          Reason.IMPLEMENTATION_SPECIFIC,
          "a retained payload has at most " + maxRetainedBytes + " bytes (mqtt-max-retained-size)");
    }
  }

  private Packet.Publish withAliasResolved(Packet.Publish publish) {
    long alias = publish.properties().number(Property.TOPIC_ALIAS, -1);
    if (alias == 0 || alias > topicAliasMaximum) {
      throw new Violation(
          Reason.TOPIC_ALIAS_INVALID,
          "a topic alias lies between 1 and " + topicAliasMaximum + " (mqtt-topic-alias-maximum)");
    }
    if (!publish.topic().isEmpty()) {
      if (alias > 0) {
        Topics.checkLength(publish.topic(), Reason.TOPIC_NAME_INVALID);
        topicAliases.put(alias, publish.topic());
      }
      return publish;
    }
    String topic = topicAliases.get(alias);
    if (topic == null)
      throw Violation.protocolError(
          "PUBLISH needs a topic, or an alias that this connection has defined");
    return publish.withTopic(topic);
  }
}
