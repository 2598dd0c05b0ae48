package io.letomq.openwire.internal.client;

import io.letomq.core.settings.Setting;
import io.letomq.openwire.internal.message.VirtualTopics;

/** OpenWire's keys in an acceptor. */
public final class OpenWireSettings {
  public static final Setting<VirtualTopics> VIRTUAL_TOPIC_CONSUMER_WILDCARDS =
      Setting.of(
          "virtual-topic-consumer-wildcards",
          "Consumer.*.VirtualTopic.>;2",
          "OpenWire queue names that stand for a topic's subscription, each with the number of words before the topic.",
          VirtualTopics::parse);
  public static final Setting<Boolean> DUPLICATE_DETECTION_ON_FAILOVER =
      Setting.flag(
          "openwire-use-duplicate-detection-on-failover",
          true,
          "Drops a message that an OpenWire client with a failover: URL sends a second time.");
  public static final Setting<Long> MAX_INFLATED_SIZE =
      Setting.bytes(
          "openwire-max-inflated-size",
          "1GiB",
          "The most that the compressed body of an OpenWire message may grow to.");

  private OpenWireSettings() {}
}
