package io.letomq.jdbc.spi;

import java.util.Locale;

/** A topic that {@code leto db doctor} looks into. */
public enum Check {
  DATABASE,
  SCHEMA,
  RIGHTS,
  DURABILITY,
  REPLICATION,
  PUBLICATIONS,
  TIMEOUTS,
  POOLER,
  SNAPSHOTS,
  ROOM;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
