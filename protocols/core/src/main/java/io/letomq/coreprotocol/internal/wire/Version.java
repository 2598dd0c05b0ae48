package io.letomq.coreprotocol.internal.wire;

/** A connection's protocol version, and what follows from it. */
public record Version(int number) {
  /** HornetQ 2.4 speaks 124, and every Artemis client from 2.40 on speaks 136. */
  public static final int OLDEST = 122;

  public static final int NEWEST = 136;

  /** A client adopts whatever number it is told, so it must never be told more than its own. */
  public static Version agreedWith(int clientVersion) {
    if (clientVersion < OLDEST) {
      throw new ProtocolViolation(
          "the client speaks version %d, and the oldest served is %d; use a newer client"
              .formatted(clientVersion, OLDEST));
    }
    return new Version(Math.min(clientVersion, NEWEST));
  }

  public boolean understandsConsumerEnded() {
    return number >= 124;
  }

  /** Before 126, classes, connector parameters and properties carry HornetQ's names. */
  public boolean isHornetQ() {
    return number < 126;
  }

  /** Before 129 a prefix on the address stands for its routing type, and messages lie otherwise. */
  public boolean isLegacy() {
    return number < 129;
  }

  public boolean correlatesSends() {
    return number >= 130;
  }

  public boolean correlatesCommits() {
    return number >= 132;
  }

  public byte topologyPacket() {
    return number >= 131
        ? CorePacket.TOPOLOGY_V3
        : number >= 125 ? CorePacket.TOPOLOGY_V2 : CorePacket.TOPOLOGY;
  }

  public byte disconnectPacket() {
    if (number >= 131) return CorePacket.DISCONNECT_V3;
    return number >= 125 ? CorePacket.DISCONNECT_V2 : CorePacket.DISCONNECT;
  }

  public byte queueInfoPacket() {
    if (number >= 129) return CorePacket.QUEUE_INFO_V3;
    return number >= 126 ? CorePacket.QUEUE_INFO_V2 : CorePacket.QUEUE_INFO;
  }

  public byte addressInfoPacket() {
    if (number >= 135) return CorePacket.ADDRESS_INFO_V5;
    if (number >= 129) return CorePacket.ADDRESS_INFO_V4;
    if (number >= 127) return CorePacket.ADDRESS_INFO_V3;
    return number == 126 ? CorePacket.ADDRESS_INFO_V2 : CorePacket.ADDRESS_INFO;
  }
}
