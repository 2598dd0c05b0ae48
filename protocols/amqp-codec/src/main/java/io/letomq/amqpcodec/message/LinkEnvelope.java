package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.session.Ticket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * A message between two Leto brokers, which travels unconverted in a message format of their own.
 * Four bytes give the length of the lead, which holds the ticket, the format's tag, the header, the
 * size of the large body and the inline bytes. The large body follows.
 *
 * @param message if it has a large body, that has only its size
 */
public record LinkEnvelope(Ticket ticket, Message message) {
  /** Offered by a connection that takes parcels, and desired by a link that carries them. */
  public static final String CAPABILITY = "LETO-PARCELS-1";

  /** "LET", version 1. */
  public static final long MESSAGE_FORMAT = 0x4c45_5401L;

  public static boolean isWantedBy(Performative.Attach attach) {
    return attach.desiredCapabilities().contains(CAPABILITY);
  }

  public static OutgoingBytes pack(Ticket ticket, Message message) {
    byte[] label =
        new BinaryWriter(96)
            .number(ticket.lane())
            .number(ticket.serial())
            .number(ticket.salt())
            .number(ticket.unconfirmed())
            .text(message.format().name())
            .header(message.header())
            .number(message.size() - message.bytes().length)
            .number(message.bytes().length)
            .toByteArray();
    ByteBuf head =
        Unpooled.buffer(Integer.BYTES + label.length)
            .writeInt(label.length + message.bytes().length)
            .writeBytes(label);
    return new OutgoingBytes(head, message, 0, message.size());
  }

  /** How many bytes {@link #unpack} needs, as far as those that have arrived tell. */
  static long leadBytes(ByteBuf start) {
    return Integer.BYTES + (start.readableBytes() < Integer.BYTES ? 0 : start.getUnsignedInt(0));
  }

  /** Throws {@link MalformedMessageException} for anything that {@link #pack} did not write. */
  static LinkEnvelope unpack(ByteBuffer lead, MessageFormats formats) {
    var in = new BinaryReader(lead.position(lead.position() + Integer.BYTES));
    var ticket = new Ticket((int) in.number(), in.number(), in.number(), (int) in.number());
    MessageFormat format = formats.named(in.text());
    Header header = in.header();
    long largeBytes = in.number();
    byte[] bytes = in.bytes();
    if (in.hasRemaining()
        || largeBytes < 0
        || ticket.unconfirmed() < 0
        || ticket.lane() < 0
        || ticket.lane() > Header.MAX_PRIORITY
        || header.notes().values().stream().anyMatch(LinkEnvelope::holdsOthers)) {
      throw new MalformedMessageException("its parcel is damaged");
    }
    LargeBody large = largeBytes == 0 ? null : new LargeBody(0, largeBytes);
    return new LinkEnvelope(ticket, new Message(0, 0, format, header, bytes, large));
  }

  private static boolean holdsOthers(Object value) {
    return value instanceof Map || value instanceof List;
  }
}
