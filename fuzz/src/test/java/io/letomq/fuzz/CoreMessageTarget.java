package io.letomq.fuzz;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.Limits;
import io.letomq.coreprotocol.internal.message.IncomingMessage;
import io.letomq.coreprotocol.internal.message.OutgoingMessage;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.coreprotocol.internal.wire.Version;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.stream.Stream;

/**
 * A byte that picks the protocol's version, a message's headers, and its body. What is let in must
 * be readable by every consumer.
 */
final class CoreMessageTarget implements Target {
  private static final int VERSIONS = Version.NEWEST - Version.OLDEST + 1;

  @Override
  public List<byte[]> seeds() {
    return Messages.samples().stream()
        .flatMap(
            sample -> Stream.of(encode(sample, Version.OLDEST), encode(sample, Version.NEWEST)))
        .toList();
  }

  @Override
  public void run(byte[] input) {
    ByteBuf in = Unpooled.wrappedBuffer(input);
    Message message;
    try {
      IncomingMessage incoming =
          IncomingMessage.read(
              in, new Version(Version.OLDEST + in.readUnsignedByte() % VERSIONS), Limits.DEFAULT);
      if (incoming.passedLimit() != null) return;
      message = incoming.toMessage(incoming.header(Messages.QUEUE), in);
    } catch (ProtocolViolation
        | CoreRefusal
        | BrokerException
        | IndexOutOfBoundsException refusal) {
      return;
    }
    Messages.readInEveryWay(message);
  }

  private static byte[] encode(Message sample, int version) {
    OutgoingMessage sent = OutgoingMessage.of(sample, new Version(version));
    return ByteBufUtil.getBytes(
        Unpooled.buffer()
            .writeByte(version - Version.OLDEST)
            .writeBytes(sent.headers())
            .writeBytes(sent.body()));
  }
}
