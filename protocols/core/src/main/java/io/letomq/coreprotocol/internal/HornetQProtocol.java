package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Broker;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;

/** Core as HornetQ's clients speak it. It shares {@link CoreProtocol}'s settings. */
public final class HornetQProtocol implements Protocol {
  @Override
  public String name() {
    return "hornetq";
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    return Greeting.HORNETQ.match(firstBytes);
  }

  @Override
  public Service start(Broker broker) {
    return new CoreService(broker, Greeting.HORNETQ);
  }
}
