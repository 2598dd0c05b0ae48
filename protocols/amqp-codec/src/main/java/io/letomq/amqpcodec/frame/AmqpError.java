package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encodable;
import io.letomq.amqpcodec.types.Encoder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An error condition, with a description for people. */
public record AmqpError(
    String condition, @Nullable String description, Map<String, ? extends @Nullable Object> info)
    implements Encodable {
  public static final String INTERNAL_ERROR = "amqp:internal-error";
  public static final String NOT_FOUND = "amqp:not-found";
  public static final String UNAUTHORIZED_ACCESS = "amqp:unauthorized-access";
  public static final String DECODE_ERROR = "amqp:decode-error";
  public static final String RESOURCE_LIMIT_EXCEEDED = "amqp:resource-limit-exceeded";
  public static final String NOT_ALLOWED = "amqp:not-allowed";
  public static final String INVALID_FIELD = "amqp:invalid-field";
  public static final String NOT_IMPLEMENTED = "amqp:not-implemented";
  public static final String RESOURCE_LOCKED = "amqp:resource-locked";
  public static final String PRECONDITION_FAILED = "amqp:precondition-failed";
  public static final String RESOURCE_DELETED = "amqp:resource-deleted";
  public static final String ILLEGAL_STATE = "amqp:illegal-state";
  public static final String FRAME_SIZE_TOO_SMALL = "amqp:frame-size-too-small";
  public static final String CONNECTION_FORCED = "amqp:connection:forced";
  public static final String FRAMING_ERROR = "amqp:connection:framing-error";
  public static final String HANDLE_IN_USE = "amqp:session:handle-in-use";
  public static final String UNATTACHED_HANDLE = "amqp:session:unattached-handle";
  public static final String TRANSFER_LIMIT_EXCEEDED = "amqp:link:transfer-limit-exceeded";
  public static final String MESSAGE_SIZE_EXCEEDED = "amqp:link:message-size-exceeded";
  public static final String UNKNOWN_TRANSACTION = "amqp:transaction:unknown-id";
  public static final String TRANSACTION_ROLLBACK = "amqp:transaction:rollback";
  public static final String TRANSACTION_TIMEOUT = "amqp:transaction:timeout";
  public static final String MESSAGE_REFUSED = "leto:message-refused";

  public AmqpError(String condition, @Nullable String description) {
    this(condition, description, Map.of());
  }

  static @Nullable AmqpError decode(Decoder in) {
    if (in.skipNull()) return null;
    if (in.descriptor() != Descriptor.ERROR)
      throw new DecodeException("an error field holds something other than an error");
    Decoder fields = in.list();
    return new AmqpError(
        Decoder.mandatory(fields.text(), "condition"), fields.text(), fields.symbolMap());
  }

  @Override
  public void encode(Encoder out) {
    out.composite(Descriptor.ERROR).symbol(condition).value(description).symbolMap(info).end();
  }
}
