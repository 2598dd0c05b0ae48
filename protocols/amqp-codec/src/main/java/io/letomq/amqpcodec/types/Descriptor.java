package io.letomq.amqpcodec.types;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The described types that the broker knows. A peer may name each by its code or its symbol. */
public enum Descriptor {
  OPEN(0x10, "amqp:open:list"),
  BEGIN(0x11, "amqp:begin:list"),
  ATTACH(0x12, "amqp:attach:list"),
  FLOW(0x13, "amqp:flow:list"),
  TRANSFER(0x14, "amqp:transfer:list"),
  DISPOSITION(0x15, "amqp:disposition:list"),
  DETACH(0x16, "amqp:detach:list"),
  END(0x17, "amqp:end:list"),
  CLOSE(0x18, "amqp:close:list"),
  ERROR(0x1d, "amqp:error:list"),
  RECEIVED(0x23, "amqp:received:list"),
  ACCEPTED(0x24, "amqp:accepted:list"),
  REJECTED(0x25, "amqp:rejected:list"),
  RELEASED(0x26, "amqp:released:list"),
  MODIFIED(0x27, "amqp:modified:list"),
  SOURCE(0x28, "amqp:source:list"),
  TARGET(0x29, "amqp:target:list"),
  DELETE_ON_CLOSE(0x2b, "amqp:delete-on-close:list"),
  COORDINATOR(0x30, "amqp:coordinator:list"),
  DECLARE(0x31, "amqp:declare:list"),
  DISCHARGE(0x32, "amqp:discharge:list"),
  DECLARED(0x33, "amqp:declared:list"),
  TRANSACTIONAL_STATE(0x34, "amqp:transactional-state:list"),
  SASL_MECHANISMS(0x40, "amqp:sasl-mechanisms:list"),
  SASL_INIT(0x41, "amqp:sasl-init:list"),
  SASL_CHALLENGE(0x42, "amqp:sasl-challenge:list"),
  SASL_RESPONSE(0x43, "amqp:sasl-response:list"),
  SASL_OUTCOME(0x44, "amqp:sasl-outcome:list"),
  HEADER(0x70, "amqp:header:list"),
  DELIVERY_ANNOTATIONS(0x71, "amqp:delivery-annotations:map"),
  MESSAGE_ANNOTATIONS(0x72, "amqp:message-annotations:map"),
  PROPERTIES(0x73, "amqp:properties:list"),
  APPLICATION_PROPERTIES(0x74, "amqp:application-properties:map"),
  DATA(0x75, "amqp:data:binary"),
  SEQUENCE(0x76, "amqp:amqp-sequence:list"),
  VALUE(0x77, "amqp:amqp-value:*"),
  FOOTER(0x78, "amqp:footer:map"),
  NO_LOCAL_FILTER(0x0000468C00000003L, "apache.org:no-local-filter:list"),
  SELECTOR_FILTER(0x0000468C00000004L, "apache.org:selector-filter:string"),
  UNKNOWN(-1, "");

  private static final int SMALL_CODES = 0x80;
  private static final List<Descriptor> BY_SMALL_CODE =
      LongStream.range(0, SMALL_CODES).mapToObj(Descriptor::search).toList();

  private final long code;
  private final String symbol;

  Descriptor(long code, String symbol) {
    this.code = code;
    this.symbol = symbol;
  }

  public long code() {
    return code;
  }

  /** Looks up a decoded descriptor value. */
  public static Descriptor of(@Nullable Object descriptor) {
    if (descriptor instanceof Unsigned number) return ofCode(number.bits());
    if (descriptor instanceof Symbol name) {
      for (Descriptor known : values()) {
        if (known.symbol.equals(name.name())) return known;
      }
    }
    return UNKNOWN;
  }

  static Descriptor ofCode(long code) {
    return code >= 0 && code < SMALL_CODES ? BY_SMALL_CODE.get((int) code) : search(code);
  }

  private static Descriptor search(long code) {
    return Arrays.stream(values()).filter(known -> known.code == code).findAny().orElse(UNKNOWN);
  }

  /** The value under this descriptor's code. */
  public Described describe(@Nullable Object value) {
    return new Described(Unsigned.ulong(code), value);
  }
}
