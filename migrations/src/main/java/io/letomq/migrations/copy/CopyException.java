package io.letomq.migrations.copy;

/** Contents cannot be read or copied. The text names the cause and the remedy. */
public final class CopyException extends RuntimeException {
  public CopyException(String message) {
    super(message);
  }

  public CopyException(String message, Throwable cause) {
    super(message, cause);
  }
}
