package io.letomq.mqtt.internal;

import io.letomq.core.management.MqttDirectory;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.mqtt.internal.client.MqttConnection;
import io.letomq.mqtt.internal.client.MqttSettings;
import io.letomq.mqtt.internal.state.Sessions;
import io.letomq.transport.Endpoint;
import io.letomq.transport.NettyLoop;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** MQTT 3.1, 3.1.1 and 5. */
public final class MqttProtocol implements Protocol {
  private static final String CONNECT = "\u0010";

  @Override
  public String name() {
    return "mqtt";
  }

  @Override
  public List<Setting<?>> settings() {
    return Catalogue.of(MqttSettings.class);
  }

  @Override
  public List<String> webSocketSubprotocols() {
    return List.of("mqtt", "mqttv3.1");
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    return Match.ofPrefix(CONNECT, firstBytes);
  }

  @Override
  public Service start(Broker broker) {
    EventExecutor thread =
        new DefaultEventExecutor(new DefaultThreadFactory("leto-mqtt-sessions", true));
    Sessions sessions = new Sessions(broker, new NettyLoop(thread));
    if (broker instanceof MqttDirectory.Host host) host.showMqtt(sessions.directory());
    return new Service() {
      @Override
      public void accept(Endpoint endpoint) {
        MqttConnection.serve(endpoint, sessions);
      }

      @Override
      public void close() {
        thread.shutdownGracefully(0, 0, TimeUnit.SECONDS);
      }
    };
  }
}
