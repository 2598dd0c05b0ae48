package io.letomq.transport;

/** An acceptor cannot open. The message is one line, with the cause and the remedy. */
public final class TransportException extends RuntimeException {
  TransportException(String message, Throwable cause) {
    super(message, cause);
  }
}
