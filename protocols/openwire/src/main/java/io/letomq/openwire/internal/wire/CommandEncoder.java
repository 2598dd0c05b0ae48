package io.letomq.openwire.internal.wire;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.MalformedMessageException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Arrays;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** Turns commands into frames for one client. */
public final class CommandEncoder {
  /** A frame, cut where a message's content belongs. */
  public record Around(byte[] head, byte[] tail) {}

  private static final int MAX_ERROR_CHARS = 4000;
  private static final int KEPT_BUFFER_BYTES = 4 << 10;

  /** Stands for a content, which is never copied into the buffer. */
  private static final byte[] CONTENT = {};

  private final OpenWireFormat format;
  private final String jmsPackage;
  private final ByteBuf buffer = Unpooled.buffer(512);
  private final ByteBufOutputStream out =
      new ByteBufOutputStream(buffer) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public void write(byte[] bytes, int offset, int length) throws IOException {
          if (bytes == CONTENT) contentAt = buffer.writerIndex();
          else super.write(bytes, offset, length);
        }
      };
  private int contentAt;

  CommandEncoder(int version, String jmsPackage) {
    format = new OpenWireFormat(version);
    this.jmsPackage = jmsPackage;
  }

  public byte[] encode(Command command) {
    marshal(command);
    return finish(0).head();
  }

  /**
   * A dispatch whose message has a content of so many bytes.
   *
   * @throws MalformedMessageException if one of its fields is too long
   */
  public Around encodeAround(MessageDispatch dispatch, int contentBytes) {
    if (contentBytes > 0)
      dispatch.getMessage().setContent(new ByteSequence(CONTENT, 0, contentBytes));
    marshal(dispatch);
    return finish(contentBytes);
  }

  /**
   * The answer to a command that failed or, if the client waits for none, word to its exception
   * listener. Written by hand, since the exception's class is the client's and not on this side.
   */
  public byte[] error(@Nullable Command failed, Throwable failure) {
    boolean answers = failed != null && failed.isResponseRequired();
    begin();
    buffer.writeByte(answers ? CommandTypes.EXCEPTION_RESPONSE : CommandTypes.CONNECTION_ERROR);
    buffer.writeInt(0).writeBoolean(false);
    if (answers) buffer.writeInt(requireNonNull(failed).getCommandId());
    buffer.writeBoolean(true);
    writeText(ClientErrors.className(failed, failure, jmsPackage));
    writeText(ClientErrors.text(failure, MAX_ERROR_CHARS));
    if (!answers) buffer.writeBoolean(false); // No connection id.
    return finish(0).head();
  }

  private void writeText(String text) {
    byte[] bytes = ModifiedUtf8.bytesOf(text);
    buffer.writeBoolean(true).writeShort(bytes.length).writeBytes(bytes);
  }

  private void begin() {
    contentAt = -1;
    buffer.clear().writeInt(0);
  }

  private void marshal(Command command) {
    begin();
    // As a nested structure it is written straight into the buffer, after a flag that the frame's
    // length then covers.
    buffer.writerIndex(Integer.BYTES - 1);
    try {
      format.looseMarshalNestedObject(command, out);
    } catch (IOException tooLong) {
      throw new MalformedMessageException("one of its headers is longer than 64 KiB", tooLong);
    }
  }

  private Around finish(int contentBytes) {
    int end = buffer.writerIndex();
    int cut = contentAt < 0 ? end : contentAt;
    buffer.setInt(0, end - Integer.BYTES + contentBytes);
    Around frame =
        new Around(
            Arrays.copyOf(buffer.array(), cut), Arrays.copyOfRange(buffer.array(), cut, end));
    if (buffer.capacity() > KEPT_BUFFER_BYTES) buffer.clear().capacity(KEPT_BUFFER_BYTES);
    return frame;
  }
}
