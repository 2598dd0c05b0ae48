package io.letomq.console;

import io.letomq.core.management.QueueView;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/**
 * The queue, address or broker that a JMX name of Artemis or ActiveMQ stands for. The name is only
 * parsed, and no MBean server is asked. The broker's name in it is ignored, because one URL must
 * fit both nodes of a pair. What the name leaves out is empty.
 *
 * @param renamed Artemis's names for attributes that this MBean calls otherwise
 */
record MBean(String address, String routingType, String queue, Map<String, String> renamed) {
  private static final Map<String, String> ACTIVEMQ_ATTRIBUTES =
      Map.of(
          "QueueSize", "MessageCount",
          "EnqueueCount", "MessagesAdded",
          "DequeueCount", "MessagesAcknowledged",
          "InFlightCount", "DeliveringCount",
          "ExpiredCount", "MessagesExpired");

  static MBean named(String text) {
    ObjectName name = parsed(text);
    Map<String, String> keys = new TreeMap<>(name.getKeyPropertyList());
    keys.replaceAll((key, value) -> value.startsWith("\"") ? ObjectName.unquote(value) : value);
    // Each kind of MBean has its own set of keys.
    String shape = keys.containsValue("") ? "" : String.join(",", keys.keySet());
    String address = keys.getOrDefault("address", "");
    return switch (name.getDomain() + ":" + shape) {
      case "org.apache.activemq.artemis:broker",
          "org.apache.activemq.artemis:address,broker,component",
          "org.apache.activemq.artemis:address,broker,component,queue,routing-type,subcomponent" ->
          new MBean(
              address,
              keys.getOrDefault("routing-type", ""),
              keys.getOrDefault("queue", ""),
              Map.of());
      case "org.apache.activemq:brokerName,destinationName,destinationType,type" -> {
        if (!"Queue".equals(keys.get("destinationType"))) throw unknown();
        yield new MBean("", "", keys.getOrDefault("destinationName", ""), ACTIVEMQ_ATTRIBUTES);
      }
      default -> throw unknown();
    };
  }

  /** As management messages name it. */
  String resource() {
    if (!queue.isEmpty()) return "queue." + queue;
    return address.isEmpty() ? "broker" : "address." + address;
  }

  String attribute(String asked) {
    return renamed.getOrDefault(asked, asked);
  }

  /** The resource's own, and the names that this MBean adds. */
  List<String> allAttributes(List<String> own) {
    return Stream.concat(own.stream(), renamed.keySet().stream()).toList();
  }

  /** Whether the queue is this one, or a part of it. */
  boolean covers(QueueView view) {
    return (address.isEmpty() || address.equals(view.address()))
        && (routingType.isEmpty() || routingType.equalsIgnoreCase(view.routingType().name()));
  }

  private static ObjectName parsed(String text) {
    try {
      ObjectName name = new ObjectName(text);
      if (name.isPattern())
        throw JolokiaError.invalid(
            "Name one MBean, without wildcards. /api/queues and /metrics list all queues.");
      return name;
    } catch (MalformedObjectNameException malformed) {
      throw JolokiaError.invalid(
          "The MBean's name is malformed (%s). Write a slash within it as !/."
              .formatted(malformed.getMessage()));
    }
  }

  private static JolokiaError unknown() {
    return JolokiaError.noSuchMBean(
        "Leto has MBeans only for the broker, its addresses and its queues. See docs/operations.md.");
  }
}
