package io.letomq.fuzz;

import io.letomq.amqpcodec.message.AmqpFormat;
import io.letomq.amqpcodec.message.IncomingScan;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.Limits;
import io.netty.buffer.ByteBufUtil;
import java.util.List;

/** The payload of a transfer. What is let in must be readable by every consumer. */
final class AmqpMessageTarget implements Target {
  @Override
  public List<byte[]> seeds() {
    return Messages.samples().stream()
        .map(sample -> OutgoingBytes.of(sample, null, 0, Messages.NOW_MS))
        .map(
            sent ->
                sent.head()
                    .writeBytes(sent.message().bytes(), (int) sent.offset(), (int) sent.length()))
        .map(ByteBufUtil::getBytes)
        .toList();
  }

  @Override
  public void run(byte[] input) {
    IncomingScan arrival;
    try {
      arrival = new IncomingScan(input, input.length % 2 == 0, Limits.DEFAULT, Messages.NOW_MS);
      arrival.checkBody();
    } catch (DecodeException | BrokerException refusal) {
      return;
    }
    arrival.destination();
    Messages.readInEveryWay(Message.of(new AmqpFormat(), arrival.header(Messages.QUEUE), input));
  }
}
