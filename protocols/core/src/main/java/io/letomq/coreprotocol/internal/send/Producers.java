package io.letomq.coreprotocol.internal.send;

import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Scope;
import io.letomq.core.settings.Limit;
import io.letomq.core.settings.Limits;
import io.letomq.coreprotocol.internal.message.IncomingMessage;
import io.letomq.coreprotocol.internal.session.ClientAddress;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.coreprotocol.internal.wire.Version;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A session's sends, whole or in pieces. */
public final class Producers {
  private static final int MAX_ADDRESS_BYTES = 8 * 1024;

  private final SessionContext context;
  private final SessionChannel channel;
  private final Version version;
  private final Limits limits;
  private final ProducerCredits credits;
  private @Nullable ClientAddress defaultTarget;
  private @Nullable ClientAddress lastTarget;
  private @Nullable LargeSend large;
  private String largeAddress = "";

  public Producers(SessionContext context) {
    this.context = context;
    this.channel = context.channel();
    this.version = context.version();
    this.limits = context.connection().endpoint().limits();
    this.credits = new ProducerCredits(context);
    String defaultAddress = context.request().defaultAddress();
    this.defaultTarget = defaultAddress == null ? null : context.clientAddress(defaultAddress);
  }

  public void requestCredit(ByteBuf in) {
    credits.request(in.readInt(), readAddress(in));
  }

  public void send(ByteBuf in) {
    // The first number is an offset from the start of the frame, which the two layouts count apart.
    int bodyBytes =
        in.readInt() - CorePacket.HEADER_BYTES - (version.isLegacy() ? Integer.BYTES : 0);
    if (bodyBytes < 0) throw new ProtocolViolation("a message's body ends before it begins");
    ByteBuf body = in.readSlice(bodyBytes);
    if (version.isLegacy()) in.skipBytes(Integer.BYTES);
    ClientAddress target = readTarget(in);
    IncomingMessage incoming = IncomingMessage.read(in, version, limits);
    // HornetQ leaves the address out when it is that of the session's first small message.
    if (defaultTarget == null && !incoming.isCompressed()) defaultTarget = target;
    Header header = incoming.header(target.destination());
    Outcome outcome = new Outcome(in, target.clientName(), header.durable(), bodyBytes);
    Limit passed = incoming.passedLimit();
    if (passed != null) {
      outcome.refuse(BrokerException.past(passed));
    } else if (incoming.isCompressed() || bodyBytes > incoming.roomForBodyBytes()) {
      LargeSend whole = new LargeSend(context, incoming.detached(), header);
      context.holdUntil(whole.append(body).thenRun(() -> outcome.await(whole::finish)));
    } else {
      Message message = incoming.toMessage(header, body);
      outcome.await(scope -> scope.send(message));
    }
  }

  public void beginLarge(ByteBuf in) {
    discard();
    ClientAddress target = readTarget(in);
    IncomingMessage incoming = IncomingMessage.read(in, version, limits).detached();
    large = new LargeSend(context, incoming, incoming.header(target.destination()));
    largeAddress = target.clientName();
  }

  public void continueLarge(ByteBuf in) {
    ByteBuf chunk = in.readSlice(CoreTypes.readLength(in));
    boolean isLast = !in.readBoolean();
    if (isLast) in.skipBytes(Long.BYTES); // The total, which is counted here too.
    LargeSend current = large;
    if (current == null) {
      new Outcome(in, "", true, 0)
          .refuse(
              new CoreRefusal(
                  CoreRefusal.LARGE_MESSAGE,
                  "The start of this large message was lost in a failover. Send it again."));
    } else if (isLast) {
      large = null;
      Outcome outcome =
          new Outcome(in, largeAddress, current.isDurable(), Message.MAX_INLINE_BYTES);
      context.holdUntil(current.append(chunk).thenRun(() -> outcome.await(current::finish)));
    } else {
      boolean wantsReply = in.readBoolean();
      long correlationId = readCorrelationId(in);
      context.holdUntil(current.append(chunk));
      if (wantsReply) channel.answer(true, correlationId, null);
    }
  }

  public void discard() {
    if (large != null) large.abort();
    large = null;
  }

  private long readCorrelationId(ByteBuf in) {
    return version.correlatesSends() ? in.readLong() : CorePacket.UNCORRELATED;
  }

  /** Reads a message's headers up to the user id. Most sends go where the last one went. */
  private ClientAddress readTarget(ByteBuf in) {
    in.skipBytes(Long.BYTES); // The broker gives the id.
    if (!in.readBoolean()) {
      if (defaultTarget == null)
        throw new ProtocolViolation("a session's first message has no address");
      return defaultTarget;
    }
    int length = in.getInt(in.readerIndex());
    if (lastTarget != null
        && CoreTypes.isName(
            in, in.readerIndex() + Integer.BYTES, length, lastTarget.clientName())) {
      in.skipBytes(Integer.BYTES + length);
    } else lastTarget = context.clientAddress(readAddress(in));
    return lastTarget;
  }

  private static String readAddress(ByteBuf in) {
    if (in.getInt(in.readerIndex()) > MAX_ADDRESS_BYTES) {
      throw new ProtocolViolation(
          "an address is longer than " + MAX_ADDRESS_BYTES / 2 + " characters");
    }
    return CoreTypes.readName(in);
  }

  /** One send, from its last packet to the moment that it is stored or refused. */
  private final class Outcome implements BiConsumer<@Nullable Void, @Nullable Throwable> {
    private final boolean wantsReply;
    private final long correlationId;
    private final String address;
    private final boolean durable;
    private final boolean takesEffectAtOnce;
    private final int bytes;
    private final int packet;

    /** Reads the fields that end the packet. */
    Outcome(ByteBuf in, String address, boolean durable, int bodyBytes) {
      this.wantsReply = in.readBoolean();
      this.correlationId = readCorrelationId(in);
      this.address = address;
      this.durable = durable;
      this.takesEffectAtOnce = context.scopes().sendsAtOnce();
      this.bytes = Math.max(bodyBytes, in.readerIndex());
      this.packet = channel.leaveUnfinished();
    }

    void await(Function<Scope, CompletableFuture<Void>> sending) {
      credits.sent(bytes);
      try {
        sending.apply(context.scopes().forSends()).whenComplete(this);
      } catch (CoreRefusal | BrokerException refusal) {
        context.scopes().sendFailed(refusal);
        context.<Void>refuseInTurn(refusal).whenComplete(this);
      }
    }

    void refuse(RuntimeException refusal) {
      await(
          scope -> {
            throw refusal;
          });
    }

    @Override
    public void accept(@Nullable Void done, @Nullable Throwable failure) {
      channel.answer(wantsReply, correlationId, failure);
      if (failure != null && !wantsReply && takesEffectAtOnce) {
        CoreRefusal refusal = CoreRefusal.of(failure);
        if (durable && channel.confirmsInPlaceOfReplies()) {
          String reason =
              "a durable send was refused, and this client would take any later word for its confirmation";
          context.connection().abandon().accept(reason);
          return;
        }
        if (refusal.code() == CoreRefusal.ADDRESS_FULL) credits.foundFull(address);
      }
      channel.finish(packet);
      credits.completed(bytes);
    }
  }
}
