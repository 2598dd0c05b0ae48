package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.Encoder;
import io.netty.buffer.ByteBuf;

/** The layout of protocol headers and frames, as in parts 2.2 and 2.3 of the specification. */
public final class Frames {
  /** "AMQP", protocol id 0, version 1.0.0. */
  public static final long AMQP_HEADER = 0x414d5150_00010000L;

  /** "AMQP", protocol id 3, version 1.0.0. */
  public static final long SASL_HEADER = 0x414d5150_03010000L;

  /** The frame size that every peer must accept. */
  public static final int MIN_MAX_FRAME_SIZE = 512;

  public static final int HEADER_BYTES = 8;

  static final int AMQP_TYPE = 0;
  static final int SASL_TYPE = 1;
  static final int WORD_BYTES = 4;

  private Frames() {}

  /** Appends a frame without a payload. */
  public static void write(ByteBuf out, int channel, Performative performative) {
    write(out, channel, performative, 0);
  }

  /** Appends the start of a frame, after which the caller appends {@code payloadBytes} more. */
  public static void write(ByteBuf out, int channel, Performative performative, int payloadBytes) {
    int start = out.writerIndex();
    header(out, performative instanceof Performative.Sasl ? SASL_TYPE : AMQP_TYPE, channel);
    performative.encode(new Encoder(out));
    out.setInt(start, out.writerIndex() - start + payloadBytes);
  }

  /** Appends the frame that only shows that the connection is alive. */
  public static void writeEmpty(ByteBuf out) {
    header(out, AMQP_TYPE, 0);
  }

  private static void header(ByteBuf out, int type, int channel) {
    out.writeInt(HEADER_BYTES)
        .writeByte(HEADER_BYTES / WORD_BYTES)
        .writeByte(type)
        .writeShort(channel);
  }
}
