package io.letomq.core.internal.cluster.state;

import io.letomq.core.internal.cluster.format.MemberInfo;
import io.letomq.core.internal.cluster.format.MemberUpdate;
import io.letomq.core.internal.cluster.format.Overflow;
import io.letomq.core.loop.Loop;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Another member, as far as this one has heard. */
public final class Peer {
  public final UUID id;
  public final Map<Long, MemberUpdate.QueueState> queues = new LinkedHashMap<>();
  public final Map<String, Overflow> fullAddresses = new HashMap<>();
  public MemberInfo info = MemberInfo.UNKNOWN;

  /** Of the last news. 0 while all that is known comes from the store. */
  long epoch;

  public long number;

  /** Whether this member has a link of its own to it, and whether that is up. */
  public boolean neighbour;

  public boolean linked;

  // Worked out by ShortestPaths.
  public @Nullable Peer firstHop;
  public int hops;
  public boolean reachable;

  /** Whether it is within {@code max-hops}, so that the directory lists its queues. */
  public boolean inRange;

  /** Whether it is out of reach, and no longer waited for. Others then take its work over. */
  public boolean down;

  /** Runs while it is out of reach but not yet down. */
  Loop.@Nullable Timer downTimer;

  Peer(UUID id) {
    this.id = id;
  }

  /** Whether its consumers are known. They are not stored. */
  public boolean isHeard() {
    return epoch != 0;
  }

  public MemberUpdate wholeState() {
    return new MemberUpdate(
        id,
        epoch,
        number,
        true,
        info,
        List.copyOf(queues.values()),
        List.of(),
        Map.of(),
        Map.copyOf(fullAddresses));
  }

  @Override
  public String toString() {
    return info.name().isEmpty() ? id.toString() : "'%s' (%s)".formatted(info.name(), id);
  }
}
