package io.letomq.amqpcodec.frame;

import static io.letomq.amqpcodec.types.Decoder.mandatory;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encodable;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.amqpcodec.types.Unsigned;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of a frame, as in parts 2.7 and 5.3.3 of the specification. A uint is held in a long,
 * and an optional one that is missing is {@link #ABSENT}. Fields that the broker has no use for are
 * passed over when read and left off when written.
 */
public sealed interface Performative extends Encodable {
  long ABSENT = -1;
  long UINT_MAX = 0xffff_ffffL;

  /** Reads a performative, and leaves the cursor on the payload that follows it. */
  static Performative decode(Decoder in) {
    Descriptor descriptor = in.descriptor();
    Decoder fields = in.list();
    return switch (descriptor) {
      case TRANSFER -> Transfer.decode(fields);
      case DISPOSITION -> Disposition.decode(fields);
      case FLOW -> Flow.decode(fields);
      case OPEN -> Open.decode(fields);
      case BEGIN -> Begin.decode(fields);
      case ATTACH -> Attach.decode(fields);
      case DETACH ->
          new Detach(fields.mandatoryUint("handle"), fields.bool(false), AmqpError.decode(fields));
      case END -> new End(AmqpError.decode(fields));
      case CLOSE -> new Close(AmqpError.decode(fields));
      case SASL_MECHANISMS -> new SaslMechanisms(fields.symbols());
      case SASL_INIT -> new SaslInit(mandatory(fields.text(), "mechanism"), fields.binary());
      case SASL_CHALLENGE -> new SaslChallenge(mandatory(fields.binary(), "challenge"));
      case SASL_RESPONSE -> new SaslResponse(mandatory(fields.binary(), "response"));
      case SASL_OUTCOME -> new SaslOutcome((int) fields.mandatoryUint("code"));
      default -> throw new DecodeException("a frame's body is not a performative");
    };
  }

  private static boolean role(Decoder fields) {
    if (fields.skipNull()) throw Decoder.missing("role");
    return fields.bool(false);
  }

  /** A performative of the SASL layer, which travels in a frame of its own type. */
  sealed interface Sasl extends Performative {}

  /** Starts a connection. An idle timeout of 0 is none. */
  record Open(
      String containerId,
      @Nullable String hostname,
      long maxFrameSize,
      int channelMax,
      long idleTimeoutMillis,
      List<String> offeredCapabilities,
      List<String> desiredCapabilities,
      Map<String, ? extends @Nullable Object> properties)
      implements Performative {
    private static final int CHANNEL_MAX = 0xffff;

    static Open decode(Decoder fields) {
      return new Open(
          mandatory(fields.text(), "container-id"),
          fields.text(),
          fields.uint(UINT_MAX),
          (int) Math.min(fields.uint(CHANNEL_MAX), CHANNEL_MAX),
          fields.uint(0),
          fields.skip().skip().symbols(), // After outgoing-locales and incoming-locales.
          fields.symbols(),
          fields.symbolMap());
    }

    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.OPEN).value(containerId).value(hostname);
      fields.uint(maxFrameSize).ushort(channelMax);
      fields.uint(idleTimeoutMillis == 0 ? ABSENT : idleTimeoutMillis).absent().absent();
      fields.symbols(offeredCapabilities).symbols(desiredCapabilities).symbolMap(properties).end();
    }
  }

  /** Starts a session. The remote channel is absent unless this answers the peer's begin. */
  record Begin(
      int remoteChannel,
      long nextOutgoingId,
      long incomingWindow,
      long outgoingWindow,
      long handleMax)
      implements Performative {
    static Begin decode(Decoder fields) {
      return new Begin(
          (int) fields.uint(ABSENT),
          fields.mandatoryUint("next-outgoing-id"),
          fields.mandatoryUint("incoming-window"),
          fields.mandatoryUint("outgoing-window"),
          fields.uint(UINT_MAX));
    }

    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.BEGIN).ushort(remoteChannel).uint(nextOutgoingId);
      fields.uint(incomingWindow).uint(outgoingWindow).uint(handleMax).end();
    }
  }

  /** Starts a link. A maximum message size of 0 is none. */
  record Attach(
      String name,
      long handle,
      boolean isReceiver,
      SenderSettleMode senderSettleMode,
      boolean receiverSettlesSecond,
      @Nullable SourceTerminus source,
      @Nullable TargetTerminus target,
      long initialDeliveryCount,
      long maxMessageSize,
      List<String> offeredCapabilities,
      List<String> desiredCapabilities,
      Map<String, ? extends @Nullable Object> properties)
      implements Performative {
    static Attach decode(Decoder fields) {
      return new Attach(
          mandatory(fields.text(), "name"),
          fields.mandatoryUint("handle"),
          role(fields),
          SenderSettleMode.of(fields.uint(SenderSettleMode.MIXED.code())),
          fields.uint(0) != 0,
          SourceTerminus.decode(fields),
          TargetTerminus.decode(fields),
          fields.skip().skip().uint(ABSENT), // After unsettled and incomplete-unsettled.
          fields.ulong(0),
          fields.symbols(),
          fields.symbols(),
          fields.symbolMap());
    }

    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.ATTACH).value(name).uint(handle).bool(isReceiver);
      fields.ubyte(senderSettleMode.code()).ubyte(receiverSettlesSecond ? 1 : 0);
      fields.encodable(source).encodable(target).absent().absent().uint(initialDeliveryCount);
      fields.value(maxMessageSize == 0 ? null : Unsigned.ulong(maxMessageSize));
      fields.symbols(offeredCapabilities).symbols(desiredCapabilities).symbolMap(properties).end();
    }
  }

  /** States a session's windows and, with a handle, a link's credit. */
  record Flow(
      long nextIncomingId,
      long incomingWindow,
      long nextOutgoingId,
      long outgoingWindow,
      long handle,
      long deliveryCount,
      long linkCredit,
      boolean drain,
      boolean echo,
      Map<String, ? extends @Nullable Object> properties)
      implements Performative {
    /** What this flow leaves of a sender's credit, now that it has sent so many. */
    public long creditLeft(int sentCount, long credit) {
      int seenCount = deliveryCount == ABSENT ? 0 : (int) deliveryCount;
      return linkCredit == ABSENT ? credit : Math.max(0, linkCredit - (sentCount - seenCount));
    }

    static Flow decode(Decoder fields) {
      return new Flow(
          fields.uint(ABSENT),
          fields.mandatoryUint("incoming-window"),
          fields.mandatoryUint("next-outgoing-id"),
          fields.mandatoryUint("outgoing-window"),
          fields.uint(ABSENT),
          fields.uint(ABSENT),
          fields.uint(ABSENT),
          fields.skip().bool(false), // After available.
          fields.bool(false),
          fields.symbolMap());
    }

    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.FLOW).uint(nextIncomingId).uint(incomingWindow);
      fields.uint(nextOutgoingId).uint(outgoingWindow).uint(handle).uint(deliveryCount);
      fields.uint(linkCredit).absent().flag(drain).flag(echo).symbolMap(properties).end();
    }
  }

  /**
   * Carries a message or a part of one. Tags matter only for resuming links, which the broker does
   * not do, so the tag that is written is the delivery id.
   */
  record Transfer(
      long handle,
      long deliveryId,
      long messageFormat,
      boolean settled,
      boolean more,
      @Nullable DeliveryState state,
      boolean aborted)
      implements Performative {
    /** A whole delivery in one frame. */
    public static Transfer of(long handle, int deliveryId, long messageFormat, boolean settled) {
      return new Transfer(
          handle, Integer.toUnsignedLong(deliveryId), messageFormat, settled, false, null, false);
    }

    public Transfer with(boolean isMore, boolean isAborted) {
      return new Transfer(handle, deliveryId, messageFormat, settled, isMore, state, isAborted);
    }

    static Transfer decode(Decoder fields) {
      return new Transfer(
          fields.mandatoryUint("handle"),
          fields.uint(ABSENT),
          fields.skip().uint(0), // After delivery-tag.
          fields.bool(false),
          fields.bool(false),
          DeliveryState.decode(fields.skip()), // After rcv-settle-mode.
          fields.skip().bool(false)); // After resume.
    }

    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.TRANSFER).uint(handle).uint(deliveryId);
      fields.binaryOf((int) deliveryId).uint(messageFormat).bool(settled).flag(more);
      if (state != null || aborted) fields.absent().encodable(state).absent().flag(aborted);
      fields.end();
    }
  }

  /** Changes the state of the deliveries from {@code first} to {@code last}, both included. */
  record Disposition(
      boolean isReceiver, long first, long last, boolean settled, @Nullable DeliveryState state)
      implements Performative {
    static Disposition decode(Decoder fields) {
      boolean isReceiver = role(fields);
      long first = fields.mandatoryUint("first");
      return new Disposition(
          isReceiver, first, fields.uint(first), fields.bool(false), DeliveryState.decode(fields));
    }

    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.DISPOSITION).bool(isReceiver).uint(first);
      fields.uint(last).bool(settled).encodable(state).end();
    }
  }

  /** Ends a link; for good if {@code closed}. */
  record Detach(long handle, boolean closed, @Nullable AmqpError error) implements Performative {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.DETACH).uint(handle).flag(closed).encodable(error).end();
    }
  }

  /** Ends a session. */
  record End(@Nullable AmqpError error) implements Performative {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.END).encodable(error).end();
    }
  }

  /** Ends a connection. */
  record Close(@Nullable AmqpError error) implements Performative {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.CLOSE).encodable(error).end();
    }
  }

  /** The server's ways to log in, the preferred one first. */
  record SaslMechanisms(List<String> mechanisms) implements Sasl {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.SASL_MECHANISMS).symbols(mechanisms).end();
    }
  }

  /** The client's choice of mechanism. */
  record SaslInit(String mechanism, @Nullable Binary initialResponse) implements Sasl {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.SASL_INIT).symbol(mechanism).value(initialResponse).end();
    }

    @Override
    public String toString() {
      return "SaslInit[" + mechanism + "]"; // The response holds the password.
    }
  }

  /** The server's request for credentials. */
  record SaslChallenge(Binary challenge) implements Sasl {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.SASL_CHALLENGE).value(challenge).end();
    }
  }

  /** The client's answer to a challenge. */
  record SaslResponse(Binary response) implements Sasl {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.SASL_RESPONSE).value(response).end();
    }

    @Override
    public String toString() {
      return "SaslResponse"; // The response holds the password.
    }
  }

  /** The result of logging in. */
  record SaslOutcome(int code) implements Sasl {
    public static final int OK = 0;
    public static final int BAD_CREDENTIALS = 1;
    public static final int TEMPORARY_FAILURE = 4;

    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.SASL_OUTCOME).ubyte(code).end();
    }
  }
}
