package io.letomq.openwire.internal.message;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Body;
import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.Payload;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import io.letomq.openwire.internal.wire.Primitives;
import io.letomq.transport.body.Texts;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.activemq.command.CommandTypes;
import org.jspecify.annotations.Nullable;

/** A message that an OpenWire client sent: a {@link StoredHead}, and then its content. */
public final class OpenWireMessageFormat implements MessageFormat {
  static final OpenWireMessageFormat INSTANCE = new OpenWireMessageFormat();

  /** OpenWire has no header for it. Core clients know it by this name too. */
  static final String CONTENT_TYPE = "_AMQ_CONTENT_TYPE";

  /** A blob message's own fields are kept as properties, so every protocol can read them. */
  static final String BLOB_URL = "_LETO_BLOB_URL";

  static final String BLOB_MIME_TYPE = "_LETO_BLOB_MIME_TYPE";

  @Override
  public String name() {
    return "openwire";
  }

  @Override
  public Envelope envelope(Message message) {
    BinaryReader in = new BinaryReader(message.bytes());
    StoredHead head = StoredHead.read(in);
    Map<String, Object> properties =
        Primitives.readProperties(Unpooled.wrappedBuffer(head.properties()));
    Object contentType = properties.remove(CONTENT_TYPE);
    return new Envelope(
        head.messageIdIn(message.header()),
        head.correlationId() == null ? null : Texts.correlationIdOf(head.correlationId()),
        head.replyTo(),
        head.type(),
        contentType == null ? null : Texts.of(contentType),
        head.timestampMs(),
        properties,
        Map.of(),
        payload(head, in.position(), message.size() - in.position()));
  }

  /** A text's content begins with its length. */
  private static Payload payload(StoredHead head, long offset, long length) {
    return switch (head.commandType()) {
      case CommandTypes.ACTIVEMQ_BYTES_MESSAGE -> new Payload(Payload.Kind.BYTES, offset, length);
      case CommandTypes.ACTIVEMQ_OBJECT_MESSAGE ->
          new Payload(Payload.Kind.SERIALIZED, offset, length);
      case CommandTypes.ACTIVEMQ_TEXT_MESSAGE ->
          head.alsoUtf8() && length >= Integer.BYTES
              ? new Payload(Payload.Kind.UTF8, offset + Integer.BYTES, length - Integer.BYTES)
              : Payload.STRUCTURED;
      case CommandTypes.ACTIVEMQ_MAP_MESSAGE, CommandTypes.ACTIVEMQ_STREAM_MESSAGE ->
          Payload.STRUCTURED;
      default -> Payload.NONE;
    };
  }

  @Override
  public Body body(Message message) {
    BinaryReader reader = new BinaryReader(message.bytes());
    byte type = StoredHead.read(reader).commandType();
    ByteBuf in = Unpooled.wrappedBuffer(message.bytes()).skipBytes(reader.position());
    try {
      return switch (type) {
        case CommandTypes.ACTIVEMQ_BYTES_MESSAGE -> new Body.Bytes(ByteBufUtil.getBytes(in));
        case CommandTypes.ACTIVEMQ_OBJECT_MESSAGE -> new Body.Serialized(ByteBufUtil.getBytes(in));
        case CommandTypes.ACTIVEMQ_TEXT_MESSAGE ->
            new Body.Text(
                in.isReadable()
                    ? ModifiedUtf8.read(in.skipBytes(Integer.BYTES), in.readableBytes())
                    : null);
        case CommandTypes.ACTIVEMQ_MAP_MESSAGE ->
            new Body.Named(in.isReadable() ? Primitives.readMap(in) : Map.of());
        case CommandTypes.ACTIVEMQ_STREAM_MESSAGE -> new Body.Sequence(items(in));
        default -> new Body.Empty();
      };
    } catch (IndexOutOfBoundsException cutShort) {
      throw new MalformedMessageException("its body ends in the middle of a value", cutShort);
    }
  }

  /** Keeps the properties that are maps, lists or null. */
  @Override
  public Message edited(Message message, MessageEdit edit) {
    BinaryReader in = new BinaryReader(message.bytes());
    StoredHead old = StoredHead.read(in);
    Map<String, @Nullable Object> properties = old.readProperties();
    properties.keySet().removeAll(edit.removed());
    properties.putAll(edit.properties());
    ByteBuf content = Unpooled.wrappedBuffer(message.bytes()).skipBytes(in.position());
    boolean alsoUtf8 = old.alsoUtf8();
    if (edit.body() instanceof Body.Bytes bytes) content = Unpooled.wrappedBuffer(bytes.bytes());
    else if (edit.body() instanceof Body.Text text) {
      byte[] encoded = ModifiedUtf8.bytesOf(Objects.requireNonNullElse(text.text(), ""));
      alsoUtf8 = ModifiedUtf8.isAlsoUtf8(ByteBuffer.wrap(encoded));
      content = Unpooled.buffer().writeInt(encoded.length).writeBytes(encoded);
    }
    StoredHead head =
        new StoredHead(
            old.commandType(),
            alsoUtf8,
            old.messageId(),
            old.correlationId(),
            old.replyTo(),
            old.type(),
            old.timestampMs(),
            Primitives.bytesOf(properties));
    return message.withContent(
        ByteBufUtil.getBytes(Unpooled.buffer().writeBytes(head.encode()).writeBytes(content)),
        null);
  }

  private static List<@Nullable Object> items(ByteBuf in) {
    List<@Nullable Object> items = new ArrayList<>();
    while (in.isReadable()) items.add(Primitives.read(in));
    return items;
  }

  @Override
  public BodyParser parser(Message message, BodyVisitor visitor) {
    BinaryReader in = new BinaryReader(message.bytes());
    byte type = StoredHead.read(in).commandType();
    long length = message.size() - in.position();
    if (type != CommandTypes.ACTIVEMQ_TEXT_MESSAGE)
      return OpenWireBodyParser.of(
          type == CommandTypes.ACTIVEMQ_MAP_MESSAGE, in.position(), length, visitor);
    int framing = (int) Math.min(length, Integer.BYTES);
    return BodyParser.ofText(
        new Payload(Payload.Kind.STRUCTURED, in.position() + framing, length - framing),
        ModifiedUtf8.CHARSET,
        visitor);
  }
}
