package io.letomq.coreprotocol.internal;

import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;

/** The ways in which a client begins. */
enum Greeting {
  ARTEMIS("ARTEMIS"),
  HORNETQ("HORNETQ"),
  /** No greeting at all: these bytes already belong to the first frame. */
  BARE_PING("\0\0\0\u0011\n");

  private final String firstBytes;

  Greeting(String firstBytes) {
    this.firstBytes = firstBytes;
  }

  Protocol.Match match(ByteBuf in) {
    return Protocol.Match.ofPrefix(firstBytes, in);
  }

  int bytesBeforeFirstFrame() {
    return this == BARE_PING ? 0 : firstBytes.length();
  }
}
