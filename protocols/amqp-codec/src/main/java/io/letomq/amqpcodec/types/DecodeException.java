package io.letomq.amqpcodec.types;

/** The bytes are not the AMQP value that belongs at their place. */
public final class DecodeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DecodeException(String message) {
    super(message);
  }
}
