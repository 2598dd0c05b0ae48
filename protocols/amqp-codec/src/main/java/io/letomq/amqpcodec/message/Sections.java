package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Finds a message's sections, up to the start of its body, without looking inside them. */
final class Sections {
  private static final int MISSING = -1;

  private final byte[] bytes;
  private final ByteBuf buffer;
  private final int depthMax;
  private int headerAt = MISSING;
  private int deliveryAnnotationsAt = MISSING;
  private int annotationsAt = MISSING;
  private int propertiesAt = MISSING;
  private int applicationPropertiesAt = MISSING;
  private int annotationsStart;
  private int bareStart;
  private int propertiesEnd;
  private int bodyStart;

  Sections(byte[] bytes) {
    this(bytes, Decoder.DEPTH_CEILING);
  }

  Sections(byte[] bytes, int depthMax) {
    this.bytes = bytes;
    this.buffer = Unpooled.wrappedBuffer(bytes);
    this.depthMax = depthMax;
    Descriptor previous = Descriptor.UNKNOWN;
    for (Decoder in = from(0); in.hasNext(); ) {
      Descriptor section = in.descriptor();
      if (isBody(section) || section == Descriptor.FOOTER) return;
      if (section.code() <= previous.code()) throw misplaced(section);
      int valueAt = in.position();
      in.skip();
      found(section, valueAt, in.position());
      previous = section;
    }
  }

  static boolean isBody(Descriptor section) {
    return section == Descriptor.DATA
        || section == Descriptor.SEQUENCE
        || section == Descriptor.VALUE;
  }

  static DecodeException misplaced(Descriptor section) {
    return new DecodeException("a section (" + section + ") is unknown, repeated or out of order");
  }

  byte[] bytes() {
    return bytes;
  }

  Decoder header() {
    return headerAt == MISSING ? Decoder.EMPTY : from(headerAt).list();
  }

  Decoder deliveryAnnotations() {
    return mapAt(deliveryAnnotationsAt);
  }

  Decoder annotations() {
    return mapAt(annotationsAt);
  }

  Decoder properties() {
    return propertiesAt == MISSING ? Decoder.EMPTY : from(propertiesAt).list();
  }

  Decoder applicationProperties() {
    return mapAt(applicationPropertiesAt);
  }

  /** The body's sections and the footer. */
  Decoder body() {
    return from(bodyStart);
  }

  /** Where the sections that are meant for one hop end. */
  int annotationsStart() {
    return annotationsStart;
  }

  /** Where the bare message starts. */
  int bareStart() {
    return bareStart;
  }

  int propertiesEnd() {
    return propertiesEnd;
  }

  int bodyStart() {
    return bodyStart;
  }

  private void found(Descriptor section, int valueAt, int end) {
    switch (section) {
      case HEADER -> headerAt = valueAt;
      case DELIVERY_ANNOTATIONS -> deliveryAnnotationsAt = valueAt;
      case MESSAGE_ANNOTATIONS -> annotationsAt = valueAt;
      case PROPERTIES -> propertiesAt = valueAt;
      case APPLICATION_PROPERTIES -> applicationPropertiesAt = valueAt;
      default -> throw misplaced(section);
    }
    long code = section.code();
    annotationsStart = code < Descriptor.MESSAGE_ANNOTATIONS.code() ? end : annotationsStart;
    bareStart = code < Descriptor.PROPERTIES.code() ? end : bareStart;
    propertiesEnd = code < Descriptor.APPLICATION_PROPERTIES.code() ? end : propertiesEnd;
    bodyStart = end;
  }

  private Decoder mapAt(int position) {
    return position == MISSING ? Decoder.EMPTY : from(position).map();
  }

  private Decoder from(int position) {
    return new Decoder(buffer, position, bytes.length, depthMax);
  }
}
