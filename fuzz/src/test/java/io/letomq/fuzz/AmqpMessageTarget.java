package io.letomq.fuzz;

import io.letomq.amqp.internal.codec.DecodeException;
import io.letomq.amqp.internal.message.AmqpFormat;
import io.letomq.amqp.internal.message.Arrival;
import io.letomq.amqp.internal.message.Departure;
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
        .map(sample -> Departure.of(sample, null, 0, Messages.NOW_MS))
        .map(
            sent ->
                sent.head()
                    .writeBytes(sent.message().bytes(), (int) sent.offset(), (int) sent.length()))
        .map(ByteBufUtil::getBytes)
        .toList();
  }

  @Override
  public void run(byte[] input) {
    Arrival arrival;
    try {
      arrival = new Arrival(input, input.length % 2 == 0, Limits.DEFAULT, Messages.NOW_MS);
      arrival.checkBody();
    } catch (DecodeException | BrokerException refusal) {
      return;
    }
    arrival.destination();
    Messages.readInEveryWay(Message.of(new AmqpFormat(), arrival.header(Messages.QUEUE), input));
  }
}
