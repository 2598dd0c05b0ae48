package io.letomq.coreprotocol.internal;

import io.letomq.transport.Protocol.Match;
import io.netty.buffer.ByteBuf;

/** The word with which a client begins. */
enum Greeting {
  ARTEMIS,
  HORNETQ;

  /** HornetQ's clients may send no greeting at all. These bytes belong to their first frame. */
  private static final String BARE_PING = "\0\0\0\u0011\n";

  Match match(ByteBuf in) {
    Match named = Match.ofPrefix(name(), in);
    return named == Match.NO && this == HORNETQ ? Match.ofPrefix(BARE_PING, in) : named;
  }

  void skipIfPresent(ByteBuf in) {
    if (Match.ofPrefix(name(), in) == Match.YES) in.skipBytes(name().length());
  }
}
