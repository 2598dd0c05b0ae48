package io.letomq.coreprotocol.internal.message;

import io.letomq.core.message.Destination;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.coreprotocol.internal.wire.Version;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Translates properties for clients from before routing types. Stored messages always have the
 * names of today's clients, so that nothing else needs to know the old ones.
 */
final class LegacyHeaders {
  private static final String HORNETQ = "_HQ_";
  private static final String ARTEMIS = "_AMQ_";

  private LegacyHeaders() {}

  static Headers fromClient(Headers headers) {
    Map<String, @Nullable Object> properties = renamed(headers.properties(), HORNETQ, ARTEMIS);
    rewriteReplyTo(properties, JmsPrefixes.LEGACY, JmsPrefixes.REPLY_TO);
    return headers.withProperties(properties);
  }

  static Headers toClient(Headers headers, Version version) {
    Map<String, @Nullable Object> properties = new LinkedHashMap<>(headers.properties());
    properties.remove(PropertyNames.ROUTING_TYPE);
    rewriteReplyTo(properties, JmsPrefixes.REPLY_TO, JmsPrefixes.LEGACY);
    if (!version.isHornetQ()) return headers.withProperties(properties);
    properties.remove(PropertyNames.SENDER);
    // Any sender can give a property such a name, and the client would take it for the broker's.
    properties.keySet().removeIf(name -> name.startsWith(HORNETQ));
    return headers.withProperties(renamed(properties, ARTEMIS, HORNETQ));
  }

  private static void rewriteReplyTo(
      Map<String, @Nullable Object> properties, JmsPrefixes from, JmsPrefixes to) {
    if (properties.get(PropertyNames.REPLY_TO) instanceof String replyTo) {
      Destination destination = from.strip(replyTo);
      if (destination.routingType() != null)
        properties.put(PropertyNames.REPLY_TO, to.add(destination));
    }
  }

  private static Map<String, @Nullable Object> renamed(
      Map<String, @Nullable Object> properties, String from, String to) {
    Map<String, @Nullable Object> renamed = new LinkedHashMap<>();
    properties.forEach(
        (name, value) ->
            renamed.put(name.startsWith(from) ? to + name.substring(from.length()) : name, value));
    return renamed;
  }
}
