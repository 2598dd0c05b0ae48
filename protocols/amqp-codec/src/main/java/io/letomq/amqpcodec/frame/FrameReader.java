package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.Decoder;
import io.netty.buffer.ByteBuf;

/** Cuts a connection's bytes into protocol headers and frames, and decodes their performatives. */
public final class FrameReader {
  /** Takes what was read. */
  public interface Listener {
    void onProtocolHeader(long header);

    /**
     * The payload lies in {@code buffer} from {@code from} to {@code to}, during this call only.
     */
    void onFrame(int channel, Performative performative, ByteBuf buffer, int from, int to);
  }

  private final Listener listener;
  private final int depthMax;
  private int frameBytesMax;
  private String frameSetting = "limits.max-frame-size-before-login";
  private boolean headerIsNext = true;

  public FrameReader(Listener listener, int frameBytesMax, int depthMax) {
    this.listener = listener;
    this.frameBytesMax = frameBytesMax;
    this.depthMax = depthMax;
  }

  /** A new layer starts: a protocol header comes before any more frames. */
  public void expectProtocolHeader() {
    headerIsNext = true;
  }

  public void allowFramesOf(int bytes) {
    frameBytesMax = bytes;
    frameSetting = "amqp-max-frame-size";
  }

  /**
   * Consumes one header or frame, or returns false when it has not all arrived.
   *
   * @throws AmqpException for a frame that is too large or misshapen, as soon as its header is here
   * @throws DecodeException for a body that is not a performative
   */
  public boolean read(ByteBuf in) {
    if (in.readableBytes() < Frames.HEADER_BYTES) return false;
    if (headerIsNext) {
      headerIsNext = false;
      listener.onProtocolHeader(in.readLong());
      return true;
    }
    int start = in.readerIndex();
    long size = in.getUnsignedInt(start);
    int bodyOffset = in.getUnsignedByte(start + 4) * Frames.WORD_BYTES;
    int type = in.getUnsignedByte(start + 5);
    if (size > frameBytesMax) {
      throw framingError(
          "A frame of %d bytes exceeds the limit of %d. Send smaller ones, or raise %s."
              .formatted(size, frameBytesMax, frameSetting));
    }
    if (bodyOffset < Frames.HEADER_BYTES || bodyOffset > size || type > Frames.SASL_TYPE) {
      throw framingError(
          "A frame header is invalid: size %d, data offset %d, type %d."
              .formatted(size, bodyOffset, type));
    }
    if (in.readableBytes() < size) return false;
    int end = start + (int) size;
    in.readerIndex(end);
    if (bodyOffset < size) {
      var body = new Decoder(in, start + bodyOffset, end, depthMax);
      Performative performative = Performative.decode(body);
      if ((performative instanceof Performative.Sasl) != (type == Frames.SASL_TYPE))
        throw framingError("A frame's type does not fit its performative.");
      listener.onFrame(in.getUnsignedShort(start + 6), performative, in, body.position(), end);
    }
    return true;
  }

  private static AmqpException framingError(String description) {
    return new AmqpException(AmqpError.FRAMING_ERROR, description);
  }
}
