package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Setting;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.EnumSet;
import java.util.List;

/** The protocol of Artemis's own clients. */
public final class CoreProtocol implements Protocol {
  static final Setting<Long> MAX_PACKET_SIZE =
      Setting.bytes(
          "core-max-packet-size",
          "32MiB",
          "The largest Core or HornetQ packet accepted. Clients cut a message into packets of their minLargeMessageSize.");
  static final Setting<Long> MAX_INFLATED_SIZE =
      Setting.bytes(
          "core-max-inflated-size",
          "2GiB",
          "The most that the compressed body of a Core or HornetQ message may grow to.");

  @Override
  public String name() {
    return "core";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(MAX_PACKET_SIZE, MAX_INFLATED_SIZE);
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    return Greeting.ARTEMIS.match(firstBytes);
  }

  @Override
  public Service start(Broker broker) {
    return new CoreService(broker, EnumSet.of(Greeting.ARTEMIS));
  }
}
