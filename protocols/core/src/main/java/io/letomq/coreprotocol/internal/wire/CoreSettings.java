package io.letomq.coreprotocol.internal.wire;

import io.letomq.core.settings.Setting;

/** The keys of Core and HornetQ in an acceptor. */
public final class CoreSettings {
  public static final Setting<Long> MAX_PACKET_SIZE =
      Setting.bytes(
          "core-max-packet-size",
          "32MiB",
          "The largest Core or HornetQ packet accepted. Clients cut a message into packets of their minLargeMessageSize.");
  public static final Setting<Long> MAX_INFLATED_SIZE =
      Setting.bytes(
          "core-max-inflated-size",
          "2GiB",
          "The most that the compressed body of a Core or HornetQ message may grow to.");

  private CoreSettings() {}
}
