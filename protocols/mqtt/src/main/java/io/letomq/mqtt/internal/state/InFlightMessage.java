package io.letomq.mqtt.internal.state;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.mqtt.internal.codec.Packet;
import org.jspecify.annotations.Nullable;

/**
 * A message to a client that the client has not finished acknowledging. With neither a packet nor a
 * loan, it has been received and only PUBREL is left to repeat.
 *
 * @param sequence orders the exchanges of a session
 * @param packet the whole PUBLISH, if no queue holds the message any more
 * @param loan where the message waits, if a queue still holds it
 */
public record InFlightMessage(
    int packetId, long sequence, int qos, Packet.@Nullable Publish packet, @Nullable Loan loan) {
  /**
   * A message in a queue. The time tells it from another that got its id in a copy of the store.
   */
  public record Loan(String queueName, long messageId, long enqueuedAtMs) {
    public Loan {
      // A copy into a store with a past changes the other bits.
      messageId = Integer.toUnsignedLong((int) messageId);
    }
  }

  BinaryWriter write(BinaryWriter out) {
    out.number(packetId).number(sequence).number(qos).flag(packet != null);
    if (packet != null) RecordCodec.write(out, packet);
    out.flag(loan != null);
    return loan == null
        ? out
        : out.text(loan.queueName()).number(loan.messageId()).number(loan.enqueuedAtMs());
  }

  static InFlightMessage read(BinaryReader in) {
    return new InFlightMessage(
        (int) in.number(),
        in.number(),
        (int) in.number(),
        in.flag() ? RecordCodec.readPublish(in) : null,
        in.flag() ? new Loan(in.text(), in.number(), in.number()) : null);
  }
}
