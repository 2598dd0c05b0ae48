package io.letomq.amqpcodec.message;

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
import io.letomq.core.settings.Limit;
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

  /**
   * A message whose lead has been read.
   *
   * @param ticket null unless it came in a parcel
   * @param rest null if nothing follows, or what follows is not wanted
   */
  private record Begun(
      @Nullable Ticket ticket, Message lead, @Nullable Upload rest, long leastBytes) {}

  /** A lead that has been read, and has no destination yet. */
  private record Lead(@Nullable Ticket ticket, Message message, int bytes, long leastBytes) {}

  private static final CompletableFuture<Boolean> TAKEN = CompletableFuture.completedFuture(true);

  private final Session session;
  private final Inlet inlet;
  private final Limits limits;
  private final Function<Message, CompletableFuture<Message>> addressing;
  private final MessageFormats formats = MessageFormats.installed();

  private ByteBuf gathered = Unpooled.buffer();
  private @Nullable Begun begun;
  private @Nullable Fingerprint fingerprint;
  private @Nullable AmqpException flaw;
  private long receivedBytes;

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
    receivedBytes += to - from;
    if (flaw != null) {
      return TAKEN;
    }
    try {
      if (begun == null) {
        gathered.writeBytes(buffer, from, to - from);
        Lead lead = messageFormat == LinkEnvelope.MESSAGE_FORMAT ? readParcel() : readPlain(last);
        if (lead != null) {
          return address(lead, last);
        }
      } else {
        if (fingerprint != null) {
          fingerprint.append(buffer.nioBuffer(from, to - from));
        }
        if (begun.rest() != null) {
          begun.rest().append(buffer.nioBuffer(from, to - from));
        }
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
    AmqpException found = flaw;
    Begun whole = begun;
    Fingerprint digest = fingerprint;
    begun = null;
    discard();
    if (found != null) {
      return CompletableFuture.failedFuture(found);
    }
    Upload rest = requireNonNull(whole).rest();
    Ticket ticket = digest == null ? whole.ticket() : digest.ticket();
    return rest == null ? inlet.send(ticket, whole.lead()) : inlet.send(ticket, whole.lead(), rest);
  }

  /** Forgets the current message. */
  public void discard() {
    if (begun != null && begun.rest() != null) {
      begun.rest().abort();
    }
    begun = null;
    fingerprint = null;
    flaw = null;
    receivedBytes = 0;
    emptyGathered();
  }

  private @Nullable Lead readParcel() {
    long leadBytes = LinkEnvelope.leadBytes(gathered);
    check(limits.unfinishedSize(), leadBytes);
    if (leadBytes > PARCEL_LEAD_BYTES_MAX) {
      throw new MalformedMessageException("its parcel is damaged");
    }
    if (gathered.readableBytes() < leadBytes) {
      return null;
    }
    LinkEnvelope parcel = LinkEnvelope.unpack(gathered.nioBuffer(0, (int) leadBytes), formats);
    Message message = parcel.message();
    // Anyone who may send can write a parcel, so it gets no more trust than a client's message.
    check(limits.headerSize(), leadBytes - message.bytes().length);
    if (message.format().name().equals(AmqpFormat.NAME)) {
      inspect(message.bytes(), /* relayed= */ false, message.largeBody() == null);
    } else {
      check(limits.properties(), message.envelope().properties().size());
    }
    long restBytes = message.size() - message.bytes().length;
    return new Lead(parcel.ticket(), message, (int) leadBytes, leadBytes + restBytes);
  }

  private @Nullable Lead readPlain(boolean last) {
    boolean isLarge = gathered.readableBytes() > Message.MAX_INLINE_BYTES;
    if (!last && !isLarge) {
      return null;
    }
    byte[] start = ByteBufUtil.getBytes(gathered);
    IncomingScan scan = inspect(start, /* relayed= */ true, !isLarge);
    Header header = scan.header(requireNonNullElse(scan.destination(), Destination.of("", null)));
    byte[] lead = isLarge ? Arrays.copyOf(start, scan.leadBytes()) : start;
    long leastBytes = isLarge ? Math.max(start.length, scan.announcedBytes()) : start.length;
    LargeBody large = isLarge ? new LargeBody(0, leastBytes - lead.length) : null;
    fingerprint = Fingerprint.of(start, header.priority());
    return new Lead(
        null,
        new Message(0, 0, formats.named(AmqpFormat.NAME), header, lead, large),
        lead.length,
        leastBytes);
  }

  private IncomingScan inspect(byte[] bytes, boolean relayed, boolean isWhole) {
    var scan = new IncomingScan(bytes, relayed, limits, System.currentTimeMillis());
    if (isWhole) {
      scan.checkBody();
    }
    return scan;
  }

  private CompletableFuture<?> address(Lead lead, boolean last) {
    check(limits.messageSize(), lead.message().size());
    return addressing
        .apply(lead.message())
        .thenAccept(
            addressed -> {
              begun = begin(lead, addressed);
              checkEnd(last);
            })
        .handle(
            (done, failure) -> {
              if (failure != null) {
                drop(Failures.unwrap(failure));
              }
              return true;
            });
  }

  private void checkEnd(boolean last) {
    if (last && (begun == null || receivedBytes < begun.leastBytes())) {
      throw new MalformedMessageException("it ends in the middle");
    }
  }

  private Begun begin(Lead arrived, Message addressed) {
    // The sender's duplicate id has done its work, and may be in use at this address for another.
    Message lead =
        Message.of(addressed.format(), addressed.header().withDuplicateId(null), addressed.bytes());
    Upload rest =
        addressed.largeBody() == null ? null : session.upload(lead.header().destination());
    if (rest != null) {
      rest.append(gathered.nioBuffer(arrived.bytes(), gathered.readableBytes() - arrived.bytes()));
    }
    emptyGathered();
    return new Begun(arrived.ticket(), lead, rest, arrived.leastBytes());
  }

  private void drop(Throwable why) {
    discard();
    if (why instanceof BrokerException) {
      flaw = new AmqpException(AmqpError.MESSAGE_SIZE_EXCEEDED, String.valueOf(why.getMessage()));
    } else if (why instanceof DecodeException || why instanceof MalformedMessageException) {
      flaw =
          new AmqpException(
              AmqpError.DECODE_ERROR, "The message is unusable: " + why.getMessage() + ".");
    } else {
      throw new CompletionException(why);
    }
  }

  private void emptyGathered() {
    gathered = gathered.capacity() > KEPT_BUFFER_BYTES ? Unpooled.buffer() : gathered.clear();
  }

  private static void check(Limit limit, long amount) {
    if (limit.isPassedBy(amount)) {
      throw BrokerException.past(limit);
    }
  }
}
