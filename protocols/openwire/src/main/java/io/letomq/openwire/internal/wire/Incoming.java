package io.letomq.openwire.internal.wire;

import java.nio.ByteBuffer;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;

/** What the decoder finds in a client's bytes. */
public sealed interface Incoming {
  /** A command with all of its fields. */
  record Whole(Command command) implements Incoming {}

  /** A message whose content follows in pieces. It has the fields that come before the content. */
  record LargeStart(ActiveMQMessage message) implements Incoming {}

  /** Valid only until more is decoded. The first has enough bytes to tell a compressed one. */
  record Piece(ByteBuffer bytes) implements Incoming {}

  /** The message that the pieces belong to, with all but its content. */
  record LargeEnd(ActiveMQMessage message, int contentBytes) implements Incoming {}

  /** The first fields of a message whose headers are past the limit. The rest is skipped. */
  record Oversized(ActiveMQMessage message, int skippedBytes) implements Incoming {}
}
