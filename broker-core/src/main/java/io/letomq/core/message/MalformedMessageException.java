package io.letomq.core.message;

/** A message's bytes cannot be read, or cannot be expressed in another protocol. */
public final class MalformedMessageException extends RuntimeException {
  public MalformedMessageException(String reason) {
    super(reason);
  }

  public MalformedMessageException(String reason, Throwable cause) {
    super(reason, cause);
  }
}
