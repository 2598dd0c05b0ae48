package io.letomq.openwire.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.openwire.internal.client.OpenWireService;
import io.letomq.openwire.internal.client.OpenWireSettings;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.apache.activemq.Service;

/**
 * The protocol of ActiveMQ's clients. It loads none of ActiveMQ's classes before the first comes.
 */
public final class OpenWireProtocol implements Protocol {
  /** What follows the length of a client's first frame: its type and the magic word. */
  private static final byte[] GREETING = "\1ActiveMQ".getBytes(US_ASCII);

  @Override
  public String name() {
    return "openwire";
  }

  @Override
  public List<Setting<?>> settings() {
    return Catalogue.of(OpenWireSettings.class);
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    int start = firstBytes.readerIndex();
    if (firstBytes.isReadable() && firstBytes.getByte(start) != 0) return Match.NO;
    for (int i = 0; i < GREETING.length; i++) {
      if (!firstBytes.isReadable(Integer.BYTES + i + 1)) return Match.NEED_MORE;
      if (firstBytes.getByte(start + Integer.BYTES + i) != GREETING[i]) return Match.NO;
    }
    return Match.YES;
  }

  @Override
  public Service start(Broker broker) {
    return new OpenWireService(broker);
  }
}
