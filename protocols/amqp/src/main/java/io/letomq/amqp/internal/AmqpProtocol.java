package io.letomq.amqp.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** AMQP 1.0, as the transport finds it. */
public final class AmqpProtocol implements Protocol {
  private static final String MAGIC = "AMQP";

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
    int length = Math.min(firstBytes.readableBytes(), MAGIC.length());
    if (!MAGIC.startsWith(firstBytes.toString(firstBytes.readerIndex(), length, US_ASCII))) {
      return Match.NO;
    }
    return length == MAGIC.length() ? Match.YES : Match.NEED_MORE;
  }

  @Override
  public Service start(Broker broker) {
    return endpoint -> AmqpSocket.serve(broker, endpoint);
  }
}
