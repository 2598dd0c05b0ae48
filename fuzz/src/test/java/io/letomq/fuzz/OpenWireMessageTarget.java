package io.letomq.fuzz;

import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Delivery;
import io.letomq.core.settings.Limits;
import io.letomq.openwire.internal.message.IncomingMessage;
import io.letomq.openwire.internal.message.OutgoingMessage;
import io.letomq.openwire.internal.wire.CommandDecoder;
import io.letomq.openwire.internal.wire.Incoming;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import io.letomq.openwire.internal.wire.Negotiation;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.util.ByteSequence;

/** The frame of one message. What is let in must be readable by every consumer. */
final class OpenWireMessageTarget implements Target {
  /** A small message asks its delivery only for memory, which is granted by default. */
  private static final Delivery ROOMY =
      (Delivery)
          Proxy.newProxyInstance(
              Delivery.class.getClassLoader(),
              new Class<?>[] {Delivery.class},
              InvocationHandler::invokeDefault);

  @Override
  public List<byte[]> seeds() {
    return Messages.samples().stream().map(OpenWireMessageTarget::encode).toList();
  }

  @Override
  public void run(byte[] input) {
    CommandDecoder decoder = new CommandDecoder(Limits.DEFAULT);
    decoder.setLoggedIn(true);
    Message message;
    try {
      if (!(decoder.next(Unpooled.wrappedBuffer(input)) instanceof Incoming.Whole whole
          && whole.command() instanceof ActiveMQMessage sent)) return;
      ByteBuffer content = Negotiation.bytesOf(sent.getContent()).nioBuffer();
      boolean alsoUtf8 = ModifiedUtf8.isAlsoUtf8(content);
      message =
          IncomingMessage.of(sent, List.of(Messages.QUEUE), true, alsoUtf8, Limits.DEFAULT)
              .toMessages(List.of(content))
              .get(0);
    } catch (ProtocolViolation | BrokerException refusal) {
      return;
    }
    Messages.readInEveryWay(message);
  }

  /** As a consumer gets it, which is also a frame that a producer could send. */
  static byte[] encode(Message message) {
    OutgoingMessage outgoing = OutgoingMessage.read(ROOMY, message).join();
    ActiveMQMessage command = outgoing.toCommand(new MessageId("ID:c:1:1:1"), RoutingType.ANYCAST);
    command.setContent(
        new ByteSequence(ByteBufUtil.getBytes(Unpooled.wrappedBuffer(outgoing.content().whole()))));
    return Negotiation.NONE.encoder().encode(command);
  }
}
