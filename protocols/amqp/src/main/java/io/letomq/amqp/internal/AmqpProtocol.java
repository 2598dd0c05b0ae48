package io.letomq.amqp.internal;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** AMQP 1.0, as the transport finds it. */
public final class AmqpProtocol implements Protocol {

  @Override
  public String name() {
    return "amqp";
  }

  @Override
  public List<Setting<?>> settings() {
    return Catalogue.of(AmqpSettings.class);
  }

  @Override
  public List<String> webSocketSubprotocols() {
    return List.of("amqp", "AMQPWSB10");
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    return Match.ofPrefix("AMQP", firstBytes);
  }

  @Override
  public Service start(Broker broker) {
    return endpoint -> AmqpSocket.serve(broker, endpoint);
  }
}
