package io.letomq.stomp.internal.message;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.transport.Prefixes;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads and writes destination headers. An acceptor's prefixes come before the built-in ones. */
public final class DestinationHeaders {
  private record Prefix(String text, RoutingType routingType, boolean temporary) {}

  private static final List<Prefix> PREFIXES =
      List.of(
          new Prefix("/queue/", RoutingType.ANYCAST, false),
          new Prefix("/topic/", RoutingType.MULTICAST, false),
          new Prefix("/temp-queue/", RoutingType.ANYCAST, true),
          new Prefix("/temp-topic/", RoutingType.MULTICAST, true));

  private final Prefixes ofAcceptor;

  public DestinationHeaders(Prefixes ofAcceptor) {
    this.ofAcceptor = ofAcceptor;
  }

  /** A frame's destination. Without a prefix, the header of that name may give its routing type. */
  public Destination of(Input.Frame frame, String typeHeader) {
    Destination destination = resolve(frame.required("destination"));
    String type = frame.header(typeHeader);
    if (type == null || destination.routingType() != null) return destination;
    for (RoutingType routingType : RoutingType.values()) {
      if (routingType.name().equalsIgnoreCase(type.strip()))
        return Destination.of(destination.name(), routingType);
    }
    throw new StompRefusal(
        typeHeader + " must be ANYCAST or MULTICAST, not " + StompRefusal.quote(type));
  }

  static Destination parse(String text) {
    for (Prefix prefix : PREFIXES) {
      if (text.startsWith(prefix.text())) {
        return new Destination(
            text.substring(prefix.text().length()), prefix.routingType(), prefix.temporary());
      }
    }
    return Destination.of(text, null);
  }

  static String format(Destination destination) {
    for (Prefix prefix : PREFIXES) {
      if (prefix.routingType() == destination.routingType()
          && prefix.temporary() == destination.temporary()) {
        return prefix.text() + destination.name();
      }
    }
    return destination.name();
  }

  /**
   * How each message's address is shown to a subscriber: as subscribed to, or with wildcards, as
   * sent to.
   */
  public UnaryOperator<String> shownTo(String subscribed) {
    String name = resolve(subscribed).name();
    boolean wildcards =
        Arrays.stream(name.split("\\.", -1)).anyMatch(word -> word.equals("*") || word.equals("#"));
    String prefix = subscribed.substring(0, subscribed.length() - name.length());
    return wildcards ? address -> prefix + address : address -> subscribed;
  }

  Destination resolve(String text) {
    Destination prefixed = ofAcceptor.resolve(Destination.of(text, null));
    return prefixed.routingType() != null ? prefixed : parse(text);
  }
}
