package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.DecodeException;

/** Whether a link's sender settles its deliveries as it sends them. */
public enum SenderSettleMode {
  UNSETTLED(0),
  SETTLED(1),
  MIXED(2);

  private final int code;

  SenderSettleMode(int code) {
    this.code = code;
  }

  int code() {
    return code;
  }

  static SenderSettleMode of(long code) {
    for (SenderSettleMode mode : values()) {
      if (mode.code == code) {
        return mode;
      }
    }
    throw new DecodeException(code + " is not a sender settle mode");
  }
}
