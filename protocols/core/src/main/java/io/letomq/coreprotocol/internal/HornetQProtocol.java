package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Broker;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.EnumSet;

/** Core as HornetQ's clients speak it. It shares {@link CoreProtocol}'s settings. */
public final class HornetQProtocol implements Protocol {
  @Override
  public String name() {
    return "hornetq";
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    Match named = Greeting.HORNETQ.match(firstBytes);
    return named == Match.NO ? Greeting.BARE_PING.match(firstBytes) : named;
  }

  @Override
  public Service start(Broker broker) {
    return new CoreService(broker, EnumSet.of(Greeting.HORNETQ, Greeting.BARE_PING));
  }
}
