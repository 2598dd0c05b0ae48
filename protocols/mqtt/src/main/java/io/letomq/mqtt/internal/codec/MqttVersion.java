package io.letomq.mqtt.internal.codec;

/** The versions spoken, as CONNECT names them. */
public enum MqttVersion {
  V3_1("MQIsdp", 3),
  V3_1_1("MQTT", 4),
  V5("MQTT", 5);

  private final String protocolName;
  private final int level;

  MqttVersion(String protocolName, int level) {
    this.protocolName = protocolName;
    this.level = level;
  }

  static MqttVersion of(String protocolName, int level) {
    for (MqttVersion version : values()) {
      if (version.protocolName.equals(protocolName) && version.level == level) return version;
    }
    throw new Violation(
        Reason.UNSUPPORTED_VERSION, "level " + level + " is not spoken; use MQTT 3.1, 3.1.1 or 5");
  }
}
