package io.letomq.stomp.internal.message;

import io.letomq.core.message.Destination;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Wildcards;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.transport.Prefixes;
import java.util.function.UnaryOperator;

/** Reads and writes destination headers. An acceptor's prefixes come before the built-in ones. */
public record DestinationHeaders(Prefixes ofAcceptor, Wildcards wildcards) {
  private static final JmsPrefixes PREFIXES =
      new JmsPrefixes("/queue/", "/topic/", "/temp-queue/", "/temp-topic/");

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
    return PREFIXES.strip(text);
  }

  static String format(Destination destination) {
    return destination.routingType() == null ? destination.name() : PREFIXES.add(destination);
  }

  /**
   * How each message's address is shown to a subscriber: as subscribed to, or with wildcards, as
   * sent to.
   */
  public UnaryOperator<String> shownTo(String subscribed) {
    String name = resolve(subscribed).name();

    String prefix = subscribed.substring(0, subscribed.length() - name.length());
    return wildcards.isPattern(name) ? address -> prefix + address : address -> subscribed;
  }

  Destination resolve(String text) {
    Destination prefixed = ofAcceptor.resolve(Destination.of(text, null));
    return prefixed.routingType() != null ? prefixed : parse(text);
  }
}
