package io.letomq.amqpcodec.types;

/** The bytes are not the AMQP value that belongs at their place. */
public final class DecodeException extends RuntimeException {
  public DecodeException(String message) {
    super(message);
  }
}
