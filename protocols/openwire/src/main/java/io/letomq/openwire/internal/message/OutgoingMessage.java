package io.letomq.openwire.internal.message;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Delivery;
import io.letomq.openwire.internal.wire.Primitives;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.body.Texts;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQObjectMessage;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** A message of any protocol, as an OpenWire consumer is to see it. */
public final class OutgoingMessage {
  /** Where ActiveMQ's users look for why a message is a dead letter. */
  private static final String FAILURE_CAUSE = "dlqDeliveryFailureCause";

  private final Message message;
  private final StoredHead head;
  private final FlatBody content;

  private OutgoingMessage(Message message, StoredHead head, FlatBody content) {
    this.message = message;
    this.head = head;
    this.content = content;
  }

  /** Throws, or fails with, {@link MalformedMessageException} if it cannot be converted. */
  public static CompletableFuture<OutgoingMessage> read(Delivery delivery, Message message) {
    if (message.format() instanceof OpenWireMessageFormat) {
      BinaryReader in = new BinaryReader(message.bytes());
      StoredHead head = StoredHead.read(in);
      return OutgoingContent.unchanged(
              head.commandType(), delivery, message, in.position(), message.size() - in.position())
          .thenApply(content -> new OutgoingMessage(message, head, content.bytes()));
    }
    Envelope envelope = message.envelope();
    return OutgoingContent.converted(delivery, message, envelope.payload())
        .thenApply(
            content -> new OutgoingMessage(message, headOf(envelope, content), content.bytes()));
  }

  private static StoredHead headOf(Envelope envelope, OutgoingContent content) {
    Map<String, Object> properties = new LinkedHashMap<>(envelope.properties());
    String contentType = content.isJson() ? FlatBody.JSON : envelope.contentType();
    if (contentType != null) properties.put(OpenWireMessageFormat.CONTENT_TYPE, contentType);
    Object correlationId = envelope.correlationId();
    return new StoredHead(
        content.commandType(),
        false,
        envelope.messageId(),
        correlationId == null ? null : Texts.ofCorrelationId(correlationId),
        envelope.replyTo(),
        envelope.type(),
        envelope.timestampMs(),
        properties.isEmpty() ? new byte[0] : Primitives.bytesOf(properties));
  }

  public FlatBody content() {
    return content;
  }

  public @Nullable Destination replyTo() {
    return head.replyTo();
  }

  /**
   * All but the content.
   *
   * @param id what the client is to acknowledge it by; the sender's id is added for it to show
   * @param consumedAs the routing type to show for a message that has none
   */
  public ActiveMQMessage toCommand(MessageId id, RoutingType consumedAs) {
    ActiveMQMessage command = empty();
    Header header = message.header();
    id.setTextView(
        message.format() instanceof OpenWireMessageFormat
            ? head.messageIdIn(header)
            : head.messageId());
    command.setMessageId(id);
    command.setDestination(OpenWireDestinations.shown(header.destination(), consumedAs));
    command.setPersistent(header.durable());
    command.setPriority((byte) header.priority());
    command.setExpiration(header.expiresAtMs());
    command.setGroupID(header.groupId());
    command.setGroupSequence(header.groupSequence());
    command.setCorrelationId(head.correlationId());
    command.setType(head.type());
    command.setTimestamp(head.timestampMs());
    command.setBrokerInTime(message.enqueuedAtMs());
    Destination replyTo = head.replyTo();
    if (replyTo != null && !replyTo.name().isBlank())
      command.setReplyTo(OpenWireDestinations.shown(replyTo, RoutingType.ANYCAST));
    byte[] properties = header.notes().isEmpty() ? head.properties() : withNotes(command);
    if (properties.length > 0) command.setMarshalledProperties(new ByteSequence(properties));
    return command;
  }

  private byte[] withNotes(ActiveMQMessage command) {
    Map<String, Object> notes = message.header().notes();
    Map<String, @Nullable Object> merged = head.readProperties();
    merged.putAll(notes);
    if (notes.get(Notes.DEAD_LETTER_REASON) instanceof String why) merged.put(FAILURE_CAUSE, why);
    if (notes.get(Notes.VALIDATED_USER) instanceof String user) command.setUserID(user);
    if (notes.get(Notes.ORIG_ADDRESS) instanceof String address) {
      boolean topic = notes.get(Notes.ORIG_ROUTING_TYPE) instanceof Byte code && code == 0;
      command.setOriginalDestination(
          OpenWireDestinations.shown(
              Destination.of(address, null), topic ? RoutingType.MULTICAST : RoutingType.ANYCAST));
    }
    return Primitives.bytesOf(merged);
  }

  /** The broker never opens the URL, so the client is not told that it will delete the file. */
  private ActiveMQMessage blob() {
    Map<String, Object> properties =
        Primitives.readProperties(Unpooled.wrappedBuffer(head.properties()));
    ActiveMQBlobMessage blob = new ActiveMQBlobMessage();
    blob.setRemoteBlobUrl((String) properties.get(OpenWireMessageFormat.BLOB_URL));
    blob.setMimeType((String) properties.get(OpenWireMessageFormat.BLOB_MIME_TYPE));
    return blob;
  }

  private ActiveMQMessage empty() {
    return switch (head.commandType()) {
      case CommandTypes.ACTIVEMQ_BLOB_MESSAGE -> blob();
      case CommandTypes.ACTIVEMQ_TEXT_MESSAGE -> new ActiveMQTextMessage();
      case CommandTypes.ACTIVEMQ_BYTES_MESSAGE -> new ActiveMQBytesMessage();
      case CommandTypes.ACTIVEMQ_OBJECT_MESSAGE -> new ActiveMQObjectMessage();
      case CommandTypes.ACTIVEMQ_MAP_MESSAGE -> new ActiveMQMapMessage();
      case CommandTypes.ACTIVEMQ_STREAM_MESSAGE -> new ActiveMQStreamMessage();
      default -> new ActiveMQMessage();
    };
  }
}
