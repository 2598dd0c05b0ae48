package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Setting;
import io.letomq.coreprotocol.internal.wire.CoreSettings;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** The protocol of Artemis's own clients. */
public final class CoreProtocol implements Protocol {

  @Override
  public String name() {
    return "core";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(CoreSettings.MAX_PACKET_SIZE, CoreSettings.MAX_INFLATED_SIZE);
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    return Greeting.ARTEMIS.match(firstBytes);
  }

  @Override
  public Service start(Broker broker) {
    return new CoreService(broker, Greeting.ARTEMIS);
  }
}
