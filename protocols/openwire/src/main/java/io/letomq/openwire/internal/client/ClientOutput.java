package io.letomq.openwire.internal.client;

import io.letomq.core.session.BrokerException;
import io.letomq.openwire.internal.wire.CommandEncoder;
import io.letomq.openwire.internal.wire.Negotiation;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.frames.OutboundQueue;
import io.letomq.transport.proxy.RemoteAddress;
import io.netty.channel.Channel;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.Response;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that is written to one client. */
final class ClientOutput {
  private static final Logger LOG = LoggerFactory.getLogger(ClientOutput.class);

  final OutboundQueue queue;
  private final Channel channel;
  private CommandEncoder encoder = Negotiation.NONE.encoder();

  ClientOutput(Channel channel) {
    this.channel = channel;
    queue = new OutboundQueue(channel);
  }

  void speak(Negotiation agreed) {
    encoder = agreed.encoder();
  }

  CommandEncoder encoder() {
    return encoder;
  }

  /** Ahead of the messages that wait. */
  void write(Command command) {
    queue.reply(encoder.encode(command));
  }

  /** Answers a command, if its client waits for that. The result may be a response to use. */
  void succeeded(Command command, @Nullable Object result) {
    if (!command.isResponseRequired()) return;
    Response response = result instanceof Response given ? given : new Response();
    response.setCorrelationId(command.getCommandId());
    write(response);
  }

  /** Answers a command or, if nobody waits for an answer, tells the client's exception listener. */
  void failed(@Nullable Command command, Throwable cause) {
    if (!(cause instanceof BrokerException || cause instanceof ProtocolViolation))
      LOG.warn("An OpenWire command from {} failed", RemoteAddress.of(channel), cause);
    queue.reply(encoder.error(command, cause));
  }
}
