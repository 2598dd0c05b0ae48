package io.letomq.coreprotocol.internal.session;

import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.letomq.transport.Endpoint;
import io.letomq.transport.body.UnfinishedSends;

/** What a session needs of the socket that it shares with others. */
public interface SessionHost {
  Endpoint endpoint();

  FrameWriter writer();

  ClientNames names();

  UnfinishedSends unfinishedSends();

  /** Has the channel send what confirmation it owes at the end of this burst. */
  void confirmSoon(SessionChannel channel);

  /** Closes the socket, and logs why. */
  void abandon(String reason);
}
