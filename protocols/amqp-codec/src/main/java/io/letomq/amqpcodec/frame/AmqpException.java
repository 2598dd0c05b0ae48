package io.letomq.amqpcodec.frame;

/** Something that the peer is told about as an {@link AmqpError}. */
public final class AmqpException extends RuntimeException {
  private final String condition;

  public AmqpException(String condition, String description) {
    super(description);
    this.condition = condition;
  }

  public AmqpError error() {
    return new AmqpError(condition, getMessage());
  }
}
