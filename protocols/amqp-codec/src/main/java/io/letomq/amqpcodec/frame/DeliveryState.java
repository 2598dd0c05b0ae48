package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encodable;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.amqpcodec.types.Unsigned;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has become of a delivery: an outcome, a transaction's view of one, or progress so far. */
public sealed interface DeliveryState extends Encodable {
  static @Nullable DeliveryState decode(Decoder in) {
    return decode(in, true);
  }

  private static @Nullable DeliveryState decode(Decoder in, boolean mayBeTransactional) {
    if (in.skipNull()) return null;
    Descriptor descriptor = in.descriptor();
    Decoder fields = in.list();
    return switch (descriptor) {
      case ACCEPTED -> Plain.ACCEPTED;
      case RELEASED -> Plain.RELEASED;
      case REJECTED -> new Rejected(AmqpError.decode(fields));
      case MODIFIED -> new Modified(fields.bool(false), fields.bool(false), fields.symbolMap());
      case RECEIVED -> new Received(fields.mandatoryUint("section-number"), fields.ulong(0));
      case DECLARED -> new Declared(transactionId(fields));
      default -> {
        if (descriptor != Descriptor.TRANSACTIONAL_STATE || !mayBeTransactional)
          throw new DecodeException("a delivery state is of no known kind");
        yield new Transactional(transactionId(fields), decode(fields, false));
      }
    };
  }

  /** Reads a mandatory transaction id. */
  static Binary transactionId(Decoder fields) {
    return Decoder.mandatory(fields.binary(), "txn-id");
  }

  /** The outcomes that have no fields. */
  enum Plain implements DeliveryState {
    ACCEPTED,
    RELEASED;

    @Override
    public void encode(Encoder out) {
      out.emptyComposite(this == ACCEPTED ? Descriptor.ACCEPTED : Descriptor.RELEASED);
    }
  }

  /** The message is invalid, and cannot be processed. */
  record Rejected(@Nullable AmqpError error) implements DeliveryState {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.REJECTED).encodable(error).end();
    }
  }

  /** The message was not processed, and goes back with changes. */
  record Modified(
      boolean deliveryFailed,
      boolean undeliverableHere,
      Map<String, ? extends @Nullable Object> annotations)
      implements DeliveryState {
    @Override
    public void encode(Encoder out) {
      Encoder fields = out.composite(Descriptor.MODIFIED).flag(deliveryFailed);
      fields.flag(undeliverableHere).symbolMap(annotations).end();
    }
  }

  /** How much of the message has arrived. This is not an outcome. */
  record Received(long sectionNumber, long sectionOffset) implements DeliveryState {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.RECEIVED)
          .uint(sectionNumber)
          .value(Unsigned.ulong(sectionOffset))
          .end();
    }
  }

  /** The coordinator's answer to a declare. */
  record Declared(Binary transactionId) implements DeliveryState {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.DECLARED).value(transactionId).end();
    }
  }

  /** Ties the delivery to a transaction, whose commit applies the outcome. */
  record Transactional(Binary transactionId, @Nullable DeliveryState outcome)
      implements DeliveryState {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.TRANSACTIONAL_STATE).value(transactionId).encodable(outcome).end();
    }
  }
}
