package io.letomq.amqpcodec.message;

import static io.letomq.core.session.BrokerException.requireWithin;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Inlet;
import io.letomq.core.session.Session;
import io.letomq.core.session.Ticket;
import io.letomq.core.session.Upload;
import io.letomq.core.settings.Limits;
import io.letomq.core.store.StoredRecord;
import io.letomq.transport.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts the frames of another broker's deliveries together, parcels or plain AMQP, and sends each
 * message to an inlet. Only the lead of a message is held in memory.
 */
public final class LinkMessageAssembler {
  private static final int KEPT_BUFFER_BYTES = 16 * 1024;

  /** No message has more inline bytes than one from the outbox can. */
  private static final int PARCEL_LEAD_BYTES_MAX =
      StoredRecord.MAX_VALUE_BYTES + Message.MAX_INLINE_BYTES;

  /** What is known so far of the message that is arriving. */
  private static final class Arriving {
    long receivedBytes;
    long leastBytes;

    // A parcel brings its ticket, and a plain message may get one from its fingerprint.
    @Nullable Ticket ticket;
    @Nullable Fingerprint fingerprint;

    /** Null until it has been read, and has its destination. */
    @Nullable Message lead;

    /** Null if nothing follows, or what follows is not wanted. */
    @Nullable Upload rest;

    @Nullable AmqpException flaw;
  }

  private static final CompletableFuture<Boolean> TAKEN = CompletableFuture.completedFuture(true);

  private final Session session;
  private final Inlet inlet;
  private final Limits limits;
  private final Function<Message, CompletableFuture<Message>> addressing;
  private final MessageFormats formats = MessageFormats.installed();

  private ByteBuf gathered = Unpooled.buffer();
  private Arriving current = new Arriving();

  /**
   * Makes one for a link.
   *
   * @param addressing gives a lead its destination. It may drop the large body, and may fail with
   *     {@link MalformedMessageException}. It must complete on the caller's thread
   */
  public LinkMessageAssembler(
      Session session,
      Inlet inlet,
      Limits limits,
      Function<Message, CompletableFuture<Message>> addressing) {
    this.session = session;
    this.inlet = inlet;
    this.limits = limits;
    this.addressing = addressing;
  }

  /** Whether an error says that a message can never cross, so that the link should go on. */
  public static boolean blamesTheMessage(@Nullable AmqpError error) {
    return error != null
        && (error.condition().equals(AmqpError.DECODE_ERROR)
            || error.condition().equals(AmqpError.MESSAGE_REFUSED)
            || error.condition().equals(AmqpError.MESSAGE_SIZE_EXCEEDED));
  }

  /** What it holds of the current message. */
  public int heldBytes() {
    return gathered.readableBytes();
  }

  /**
   * Takes one frame's payload. Call nothing else until it completes, which waits for addressing.
   */
  public CompletableFuture<?> append(
      long messageFormat, ByteBuf buffer, int from, int to, boolean last) {
    current.receivedBytes += to - from;
    if (current.flaw != null) return TAKEN;
    try {
      if (current.lead == null) {
        gathered.writeBytes(buffer, from, to - from);
        Message lead =
            messageFormat == LinkEnvelope.MESSAGE_FORMAT ? readParcel() : readPlain(last);
        if (lead != null) return address(lead, last);
      } else {
        if (current.fingerprint != null)
          current.fingerprint.append(buffer.nioBuffer(from, to - from));
        if (current.rest != null) current.rest.append(buffer.nioBuffer(from, to - from));
      }
      checkEnd(last);
    } catch (DecodeException | MalformedMessageException | BrokerException failure) {
      drop(failure);
    }
    return TAKEN;
  }

  /**
   * After the last frame: completes when the message is stored. It fails as {@link Inlet} does, or
   * with an {@link AmqpException} that {@linkplain #blamesTheMessage blames the message}.
   */
  public CompletableFuture<Void> send() {
    Arriving whole = startNext();
    if (whole.flaw != null) return CompletableFuture.failedFuture(whole.flaw);
    Message lead = requireNonNull(whole.lead);
    Ticket ticket = whole.fingerprint == null ? whole.ticket : whole.fingerprint.ticket();
    return whole.rest == null ? inlet.send(ticket, lead) : inlet.send(ticket, lead, whole.rest);
  }

  /** Forgets the current message. */
  public void discard() {
    Upload rest = startNext().rest;
    if (rest != null) rest.abort();
  }

  private Arriving startNext() {
    Arriving ended = current;
    current = new Arriving();
    emptyGathered();
    return ended;
  }

  /** Like {@link #readPlain}, it leaves only what follows the lead, or waits for more with null. */
  private @Nullable Message readParcel() {
    long leadBytes = LinkEnvelope.leadBytes(gathered);
    requireWithin(limits.unfinishedSize(), leadBytes);
    if (leadBytes > PARCEL_LEAD_BYTES_MAX)
      throw new MalformedMessageException("its parcel is damaged");
    if (gathered.readableBytes() < leadBytes) return null;
    LinkEnvelope parcel = LinkEnvelope.unpack(gathered.nioBuffer(0, (int) leadBytes), formats);
    Message message = parcel.message();
    // Anyone who may send can write a parcel, so it gets no more trust than a client's message.
    requireWithin(limits.headerSize(), leadBytes - message.bytes().length);
    if (message.format().name().equals(AmqpFormat.NAME)) {
      inspect(message.bytes(), /* relayed= */ false, message.largeBody() == null);
    } else {
      requireWithin(limits.properties(), message.envelope().properties().size());
    }
    current.ticket = parcel.ticket();
    current.leastBytes = leadBytes + message.size() - message.bytes().length;
    gathered.skipBytes((int) leadBytes);
    return message;
  }

  private @Nullable Message readPlain(boolean last) {
    boolean isLarge = gathered.readableBytes() > Message.MAX_INLINE_BYTES;
    if (!last && !isLarge) return null;
    byte[] start = ByteBufUtil.getBytes(gathered);
    IncomingScan scan = inspect(start, /* relayed= */ true, !isLarge);
    Header header = scan.header(requireNonNullElse(scan.destination(), Destination.of("", null)));
    byte[] lead = isLarge ? Arrays.copyOf(start, scan.leadBytes()) : start;
    current.leastBytes = isLarge ? Math.max(start.length, scan.announcedBytes()) : start.length;
    current.fingerprint = Fingerprint.of(start, header.priority());
    gathered.skipBytes(lead.length);
    LargeBody large = isLarge ? new LargeBody(0, current.leastBytes - lead.length) : null;
    return new Message(0, 0, formats.named(AmqpFormat.NAME), header, lead, large);
  }

  private IncomingScan inspect(byte[] bytes, boolean relayed, boolean isWhole) {
    var scan = new IncomingScan(bytes, relayed, limits, System.currentTimeMillis());
    if (isWhole) scan.checkBody();
    return scan;
  }

  private CompletableFuture<?> address(Message lead, boolean last) {
    requireWithin(limits.messageSize(), lead.size());
    return addressing
        .apply(lead)
        .thenAccept(addressed -> begin(addressed, last))
        .handle(
            (done, failure) -> {
              if (failure != null) drop(Failures.unwrap(failure));
              return true;
            });
  }

  private void begin(Message addressed, boolean last) {
    // The sender's duplicate id has done its work, and may be in use at this address for another.
    Header header = addressed.header().withDuplicateId(null);
    current.lead = Message.of(addressed.format(), header, addressed.bytes());
    if (addressed.largeBody() != null) {
      current.rest = session.upload(header.destination());
      current.rest.append(gathered.nioBuffer());
    }
    emptyGathered();
    checkEnd(last);
  }

  private void checkEnd(boolean last) {
    if (last && (current.lead == null || current.receivedBytes < current.leastBytes))
      throw new MalformedMessageException("it ends in the middle");
  }

  private void drop(Throwable why) {
    discard();
    if (why instanceof BrokerException) {
      current.flaw =
          new AmqpException(AmqpError.MESSAGE_SIZE_EXCEEDED, String.valueOf(why.getMessage()));
    } else if (why instanceof DecodeException || why instanceof MalformedMessageException) {
      current.flaw =
          new AmqpException(
              AmqpError.DECODE_ERROR, "The message is unusable: " + why.getMessage() + ".");
    } else {
      throw new CompletionException(why);
    }
  }

  private void emptyGathered() {
    gathered = gathered.capacity() > KEPT_BUFFER_BYTES ? Unpooled.buffer() : gathered.clear();
  }
}
