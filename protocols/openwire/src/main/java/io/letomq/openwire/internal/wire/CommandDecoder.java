package io.letomq.openwire.internal.wire;

import io.letomq.core.message.Message;
import io.letomq.core.settings.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import org.apache.activemq.MaxFrameSizeExceededException;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.openwire.DataStreamMarshaller;
import org.apache.activemq.openwire.OpenWireFormat;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one client's bytes into commands. The content of a large message passes through in pieces.
 */
public final class CommandDecoder {
  private static final int LEAST_PIECE_BYTES = 8;

  /** What a message's frame holds besides its content and the headers that are stored. */
  private static final int FRAMING_BYTES = 4 << 10;

  /** Twice the longest head, so the content of a longer frame is longer than any head. */
  private static final int MAX_WHOLE_BYTES = Message.MAX_INLINE_BYTES + 2 * FRAMING_BYTES;

  private final Limits limits;
  private final int maxHeadBytes;
  private OpenWireFormat format = new OpenWireFormat(Negotiation.NEWEST_VERSION);
  private DataStreamMarshaller[] marshallers = marshallers(format);
  private boolean loggedIn;

  // The large message being read.
  private byte @Nullable [] head;
  private int contentBytes;
  private int contentLeft;
  private int tailBytes;
  private int skipLeft;

  public CommandDecoder(Limits limits) {
    this.limits = limits;
    maxHeadBytes = limits.headerSize().mostAsInt() + FRAMING_BYTES;
  }

  public void speak(int version) {
    format = new OpenWireFormat(version);
    marshallers = marshallers(format);
  }

  /** Before login only small frames of a few kinds are read. */
  public void setLoggedIn(boolean value) {
    loggedIn = value;
  }

  public int keptBytes() {
    return head == null ? 0 : head.length;
  }

  /**
   * What comes next, or null if more bytes must come first.
   *
   * @throws ProtocolViolation after which nothing more can be decoded
   */
  public @Nullable Incoming next(ByteBuf in) {
    if (head != null) return contentLeft > 0 ? piece(in) : end(head, in);
    int skipped = Math.min(skipLeft, in.readableBytes());
    in.skipBytes(skipped);
    skipLeft -= skipped;
    if (!in.isReadable(Integer.BYTES + 1)) return null;
    int length = in.getInt(in.readerIndex());
    byte type = in.getByte(in.readerIndex() + Integer.BYTES);
    if (length < 1) throw new ProtocolViolation("a frame has no length");
    if (!loggedIn && limits.frameSizeBeforeLogin().isPassedBy(length))
      throw new ProtocolViolation(limits.frameSizeBeforeLogin().refusal());
    if (!isExpected(type))
      throw new ProtocolViolation(
          loggedIn
              ? "a command of type " + type + " is not one that a client sends"
              : "the client has not logged in");
    if (length > MAX_WHOLE_BYTES) return start(type, length, in);
    if (!in.isReadable(Integer.BYTES + length)) return null;
    return new Incoming.Whole(unmarshal(in.skipBytes(Integer.BYTES).readSlice(length)));
  }

  private boolean isExpected(byte type) {
    return switch (type) {
      case CommandTypes.WIREFORMAT_INFO, CommandTypes.CONNECTION_INFO -> true;
      case CommandTypes.KEEP_ALIVE_INFO,
          CommandTypes.SHUTDOWN_INFO,
          CommandTypes.CONNECTION_CONTROL ->
          true;
      case CommandTypes.SESSION_INFO,
          CommandTypes.CONSUMER_INFO,
          CommandTypes.PRODUCER_INFO,
          CommandTypes.TRANSACTION_INFO,
          CommandTypes.DESTINATION_INFO,
          CommandTypes.REMOVE_SUBSCRIPTION_INFO,
          CommandTypes.REMOVE_INFO,
          CommandTypes.CONSUMER_CONTROL,
          CommandTypes.MESSAGE_PULL,
          CommandTypes.MESSAGE_ACK ->
          loggedIn;
      // After a failover a client sends its own placeholder for each step of a transaction that
      // awaits an answer.
      case CommandTypes.RESPONSE -> loggedIn;
      default -> loggedIn && isMessage(type);
    };
  }

  private static boolean isMessage(byte type) {
    return type >= CommandTypes.ACTIVEMQ_MESSAGE && type <= CommandTypes.ACTIVEMQ_BLOB_MESSAGE;
  }

  /** The marshaller gives up at the content's length, and so shows where that begins. */
  private @Nullable Incoming start(byte type, int length, ByteBuf in) {
    if (!isMessage(type)) throw new ProtocolViolation("a command is " + length + " bytes long");
    if (!in.isReadable(Integer.BYTES + maxHeadBytes)) return null;
    ByteBuf front = in.skipBytes(Integer.BYTES).slice(in.readerIndex(), maxHeadBytes);
    ActiveMQMessage message = (ActiveMQMessage) marshallers[type].createObject();
    try {
      fill(message, front);
      throw new ProtocolViolation("a frame is longer than its message");
    } catch (MaxFrameSizeExceededException atContent) {
      contentBytes = front.getInt(front.readerIndex() - Integer.BYTES);
    } catch (IOException | IndexOutOfBoundsException cutShort) {
      contentBytes = 0;
    } catch (RuntimeException damage) {
      throw unreadable(damage);
    }
    if (message.getMessageId() == null) throw new ProtocolViolation("a message has no id");
    int headBytes = front.readerIndex();
    tailBytes = length - headBytes - contentBytes;
    if (tailBytes <= 0) throw new ProtocolViolation("a message is longer than its frame");
    if (headBytes + tailBytes > maxHeadBytes || message.getContent() != null) {
      skipLeft = length;
      return new Incoming.Oversized(message, length);
    }
    head = ByteBufUtil.getBytes(in.readSlice(headBytes));
    contentLeft = contentBytes;
    return new Incoming.LargeStart(message);
  }

  private @Nullable Incoming piece(ByteBuf in) {
    int length = Math.min(contentLeft, in.readableBytes());
    if (length < Math.min(contentLeft, LEAST_PIECE_BYTES)) return null;
    contentLeft -= length;
    return new Incoming.Piece(in.readSlice(length).nioBuffer());
  }

  private @Nullable Incoming end(byte[] start, ByteBuf in) {
    if (!in.isReadable(tailBytes)) return null;
    head = null;
    ByteBuf withoutContent =
        Unpooled.buffer(start.length + tailBytes)
            .writeBytes(start, 0, start.length - Integer.BYTES)
            .writeInt(0)
            .writeBytes(in, tailBytes);
    ActiveMQMessage message = (ActiveMQMessage) unmarshal(withoutContent);
    // With no content, the pieces were its properties.
    return message.getContent() == null
        ? new Incoming.Oversized(message, contentBytes)
        : new Incoming.LargeEnd(message, contentBytes);
  }

  private Command unmarshal(ByteBuf frame) {
    Command command = (Command) marshallers[frame.getByte(0)].createObject();
    try {
      fill(command, frame);
      return command;
    } catch (IOException | RuntimeException damage) {
      throw unreadable(damage);
    }
  }

  private void fill(Command command, ByteBuf frame) throws IOException {
    // The marshallers allocate no array that is longer.
    format.setMaxFrameSize(frame.readableBytes());
    byte type = frame.readByte();
    marshallers[type].looseUnmarshal(format, command, new GuardedInput(frame, type));
  }

  /** The library's own words might quote a password. */
  private static ProtocolViolation unreadable(Exception damage) {
    return damage instanceof ProtocolViolation violation
        ? violation
        : new ProtocolViolation("a frame cannot be read: " + damage.getClass().getSimpleName());
  }

  private static DataStreamMarshaller[] marshallers(OpenWireFormat format) {
    return switch (format.getVersion()) {
      case 10 -> org.apache.activemq.openwire.v10.MarshallerFactory.createMarshallerMap(format);
      case 11 -> org.apache.activemq.openwire.v11.MarshallerFactory.createMarshallerMap(format);
      default -> org.apache.activemq.openwire.v12.MarshallerFactory.createMarshallerMap(format);
    };
  }
}
