package io.letomq.mqtt.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Reads MQTT's data types from one packet. Whatever is wrong with them is a {@link Violation}. */
public final class Fields {
  private static final int MAX_VARIABLE_BYTES = 4;

  private final ByteBuf in;

  Fields(ByteBuf in) {
    this.in = in;
  }

  public Fields(byte[] bytes) {
    this(Unpooled.wrappedBuffer(bytes));
  }

  /** Reads a variable byte integer, or returns -1 if the buffer ends within it. */
  static int variable(ByteBuf in) {
    int value = 0;
    for (int index = 0; index < MAX_VARIABLE_BYTES; index++) {
      if (!in.isReadable()) return -1;
      byte next = in.readByte();
      value |= (next & 0x7F) << (7 * index);
      if (next >= 0) return value;
    }
    throw Violation.malformed("a length has more than four bytes");
  }

  public int position() {
    return in.readerIndex();
  }

  boolean hasMore() {
    return in.isReadable();
  }

  public int oneByte() {
    return need(1).readUnsignedByte();
  }

  int twoBytes() {
    return need(2).readUnsignedShort();
  }

  long fourBytes() {
    return need(4).readUnsignedInt();
  }

  int variable() {
    int value = variable(in);
    if (value < 0) throw cutShort();
    return value;
  }

  int packetId() {
    int id = twoBytes();
    if (id == 0) throw Violation.protocolError("a packet identifier cannot be 0");
    return id;
  }

  public String text() {
    int length = twoBytes();
    if (length == 0) return "";
    if (!ByteBufUtil.isText(need(length), in.readerIndex(), length, UTF_8)) {
      throw Violation.malformed("a string is not valid UTF-8");
    }
    String text = in.readCharSequence(length, UTF_8).toString();
    if (text.indexOf(0) >= 0) throw Violation.malformed("a string contains U+0000");
    return text;
  }

  byte[] binary() {
    return bytes(twoBytes());
  }

  byte[] rest() {
    return bytes(in.readableBytes());
  }

  Fields section(int length) {
    return new Fields(length == 0 ? Unpooled.EMPTY_BUFFER : need(length).readSlice(length));
  }

  private byte[] bytes(int length) {
    need(length);
    byte[] bytes = new byte[length];
    in.readBytes(bytes);
    return bytes;
  }

  private ByteBuf need(int length) {
    if (in.readableBytes() < length) throw cutShort();
    return in;
  }

  private static Violation cutShort() {
    return Violation.malformed("a field runs past the end of its packet");
  }
}
