package io.letomq.openwire.internal.wire;

/** Bytes that no OpenWire client sends. They end the connection. */
public final class ProtocolViolation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ProtocolViolation(String text) {
    super(text, null, false, false);
  }
}
