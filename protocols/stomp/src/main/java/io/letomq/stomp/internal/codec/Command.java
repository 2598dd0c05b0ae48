package io.letomq.stomp.internal.codec;

/** The frames that a client may send. */
public enum Command {
  CONNECT,
  STOMP,
  SEND,
  SUBSCRIBE,
  UNSUBSCRIBE,
  ACK,
  NACK,
  BEGIN,
  COMMIT,
  ABORT,
  DISCONNECT;

  static Command named(String name) {
    try {
      return valueOf(name);
    } catch (IllegalArgumentException unknown) {
      throw new StompRefusal(StompRefusal.quote(name) + " is not a command that a client can send");
    }
  }

  public boolean connects() {
    return this == CONNECT || this == STOMP;
  }
}
