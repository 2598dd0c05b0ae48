package io.letomq.coreprotocol.internal.wire;

/** Input that no sound client sends. It ends the connection. */
public final class ProtocolViolation extends RuntimeException {
  public ProtocolViolation(String reason) {
    super(reason, null, false, false);
  }
}
