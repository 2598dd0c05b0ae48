package io.letomq.stomp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.stomp.internal.client.StompConnection;
import io.letomq.stomp.internal.client.StompSettings;
import io.letomq.stomp.internal.codec.Command;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.stream.Stream;

/** STOMP 1.0, 1.1 and 1.2. */
public final class StompProtocol implements Protocol {
  /** Any command, so that a client that forgets CONNECT is told so. */
  private static final List<String> GREETINGS =
      Stream.of(Command.values())
          .flatMap(command -> Stream.of(command + "\n", command + "\r\n"))
          .toList();

  private static final int MAX_GREETING_BYTES = 32;

  @Override
  public String name() {
    return "stomp";
  }

  @Override
  public List<Setting<?>> settings() {
    return Catalogue.of(StompSettings.class);
  }

  @Override
  public List<String> webSocketSubprotocols() {
    return List.of("v12.stomp", "v11.stomp", "v10.stomp", "stomp");
  }

  @Override
  public boolean isTextual() {
    return true;
  }

  @Override
  public Match detect(ByteBuf firstBytes) {
    int length = Math.min(firstBytes.readableBytes(), MAX_GREETING_BYTES);
    String start =
        firstBytes.toString(firstBytes.readerIndex(), length, UTF_8).replaceFirst("^[\r\n]+", "");
    if (GREETINGS.stream().anyMatch(start::startsWith)) return Match.YES;
    boolean possible =
        length < MAX_GREETING_BYTES
            && GREETINGS.stream().anyMatch(greeting -> greeting.startsWith(start));
    return possible ? Match.NEED_MORE : Match.NO;
  }

  @Override
  public Service start(Broker broker) {
    return endpoint -> StompConnection.serve(endpoint, broker.config().wildcards());
  }
}
