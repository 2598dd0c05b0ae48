package io.letomq.openwire.internal.message;

import static io.letomq.core.session.BrokerException.requireWithin;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.Limits;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import io.letomq.openwire.internal.wire.Negotiation;
import io.letomq.openwire.internal.wire.Primitives;
import io.letomq.transport.body.Texts;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * A message that a client has sent, apart from its content.
 *
 * @param headers one for each destination
 * @param head what is stored before the content
 */
public record IncomingMessage(List<Header> headers, byte[] head) {
  private static final String DUPLICATE_ID = "_AMQ_DUPL_ID";

  /**
   * Checks what the client sent.
   *
   * @param mayBeResent whether its id is to serve as a duplicate id, unless it brings one
   * @param alsoUtf8 as in {@link ModifiedUtf8#isAlsoUtf8}
   * @throws BrokerException if it cannot be taken
   */
  public static IncomingMessage of(
      ActiveMQMessage sent,
      List<Destination> destinations,
      boolean mayBeResent,
      boolean alsoUtf8,
      Limits limits) {
    ByteBuf marshalled = Negotiation.bytesOf(sent.getMarshalledProperties());
    requireWithin(limits.headerSize(), marshalled.readableBytes());
    Map<String, Object> properties = read(marshalled.duplicate());
    int count = properties.size();
    requireWithin(limits.properties(), count);
    long nowMs = System.currentTimeMillis();
    Schedule schedule = Schedule.takeFrom(properties, nowMs);
    boolean unchanged = properties.size() == count;
    if (sent instanceof ActiveMQBlobMessage blob) {
      unchanged = false;
      properties.put(OpenWireMessageFormat.BLOB_URL, blob.getRemoteBlobUrl());
      properties.put(OpenWireMessageFormat.BLOB_MIME_TYPE, blob.getMimeType());
    }
    MessageId id = sent.getMessageId();
    String messageId = id == null || id.getProducerId() == null ? null : id.toString();
    byte[] head =
        new StoredHead(
                sent.getDataStructureType(),
                alsoUtf8,
                messageId,
                sent.getCorrelationId(),
                sent.getReplyTo() == null ? null : OpenWireDestinations.plain(sent.getReplyTo()),
                sent.getType(),
                sent.getTimestamp(),
                unchanged ? ByteBufUtil.getBytes(marshalled) : Primitives.bytesOf(properties))
            .encode();
    requireWithin(limits.headerSize(), head.length);

    Object given = properties.get(DUPLICATE_ID);
    String duplicateId = given != null ? Texts.of(given) : mayBeResent ? messageId : null;
    List<Header> headers = new ArrayList<>(1);

    for (Destination destination : destinations) {
      // All go in one transaction, which the first one's id stands for.
      Header header = header(sent, destination, headers.isEmpty() ? duplicateId : null);
      headers.add(schedule.apply(header, messageId, nowMs));
    }
    return new IncomingMessage(headers, head);
  }

  /** The messages to send, which share these bytes of content. */
  public List<Message> toMessages(List<ByteBuffer> content) {
    int length = head.length;
    for (ByteBuffer piece : content) length += piece.remaining();
    ByteBuffer bytes = ByteBuffer.allocate(length).put(head);
    content.forEach(bytes::put);
    List<Message> messages = new ArrayList<>(headers.size());
    for (Header header : headers)
      messages.add(Message.of(OpenWireMessageFormat.INSTANCE, header, bytes.array()));
    return messages;
  }

  private static Header header(
      ActiveMQMessage sent, Destination destination, @Nullable String duplicateId) {
    return new Header(
        destination,
        sent.isPersistent(),
        sent.getPriority(),
        sent.getExpiration(),
        0,
        sent.getGroupID(),
        sent.getGroupSequence(),
        duplicateId,
        Map.of());
  }

  static Map<String, Object> read(ByteBuf marshalled) {
    try {
      return Primitives.readProperties(marshalled);
    } catch (MalformedMessageException damage) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "The message cannot be read: " + damage.getMessage() + ".");
    }
  }
}
