package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.DecodeException;
import java.util.List;

/** Whether a link's sender settles its deliveries as it sends them. */
public enum SenderSettleMode {
  UNSETTLED,
  SETTLED,
  MIXED;

  private static final List<SenderSettleMode> BY_CODE = List.of(UNSETTLED, SETTLED, MIXED);

  int code() {
    return BY_CODE.indexOf(this);
  }

  static SenderSettleMode of(long code) {
    if (code >= BY_CODE.size()) throw new DecodeException(code + " is not a sender settle mode");
    return BY_CODE.get((int) code);
  }
}
