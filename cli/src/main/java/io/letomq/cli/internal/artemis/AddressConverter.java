package io.letomq.cli.internal.artemis;

import io.letomq.core.message.JmsPrefixes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Converts addresses and their queues. */
final class AddressConverter {
  /** Artemis gives a configured queue these, whatever default its address has. */
  private static final List<Map.Entry<String, String>> NOT_INHERITED =
      List.of(Map.entry("purge-on-no-consumers", "false"), Map.entry("ring-size", "-1"));

  private final Keys root;

  private final Map<String, String> overridden = new LinkedHashMap<>();
  private final Map<String, String> addressesByQueue = new LinkedHashMap<>();

  /** After the address settings. */
  AddressConverter(Keys root, AddressSettingsConverter settings) {
    this.root = root;

    for (Map.Entry<String, String> own : NOT_INHERITED) {
      if (!settings.valuesOf("default-" + own.getKey()).stream().allMatch(own.getValue()::equals))
        overridden.put(own.getKey(), own.getValue());
    }
  }

  /** Where Artemis expects an address, it drops the queue of address::queue. */
  static String addressPart(String name) {
    return name.split("::", 2)[0];
  }

  /** Returns the address of each queue. */
  Map<String, String> convert(XmlElement core, List<XmlElement> jmsSections) {
    for (XmlElement address : core.entries("addresses", "address")) {
      String name = address.require("name");
      Keys keys = root.entry("addresses", "name", name);
      for (String type : List.of("anycast", "multicast")) {
        if (address.has(type)) keys.list(type);
        for (XmlElement queue : address.entries(type, "queue"))
          convertQueue(queue, queue.require("name"), name, type);
      }
    }
    // The forms of Artemis 1.
    for (XmlElement queue : core.entries("queues", "queue")) {
      boolean isJmsQueue = queue.writtenName().startsWith(JmsPrefixes.LEGACY.queue());
      String type = isJmsQueue ? "anycast" : "multicast";
      convertQueue(queue, queue.require("name"), queue.require("address"), type);
    }
    for (XmlElement jms : jmsSections) {
      for (XmlElement queue : jms.children("queue")) {
        String name = queue.require("name");
        convertQueue(queue, name, name, "anycast");
      }
      for (XmlElement topic : jms.children("topic"))
        root.entry("addresses", "name", topic.require("name")).list("multicast");
    }
    return addressesByQueue;
  }

  private void convertQueue(XmlElement queue, String name, String address, String type) {
    if (addressesByQueue.putIfAbsent(name, address) != null) {
      queue.block("Another queue has this name. Remove or rename one.");
      return;
    }
    Keys parent = root.entry("addresses", "name", address);
    Keys keys = parent.entry(type, "name", name);
    try {
      Filters.of(queue).ifPresent(filter -> keys.put("filter", filter));
      Map<String, String> values = parent.read(type, queue);
      overridden.forEach(values::putIfAbsent);
      values.forEach(keys::put);
    } catch (IllegalArgumentException refusal) {
      queue.block(refusal.getMessage() + " Change that, or remove the queue.");
    }
  }
}
