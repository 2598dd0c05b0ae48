package io.letomq.core.internal.cluster;

import io.letomq.core.internal.routing.Load;
import io.letomq.core.loop.Loop;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Another member, as far as this one has heard. */
final class Peer {
  final UUID id;
  final Map<Long, News.Item> queues = new LinkedHashMap<>();
  final Map<String, Load> fullAddresses = new HashMap<>();
  Profile profile = Profile.UNKNOWN;

  /** Of the last news. 0 while all that is known comes from the store. */
  long life;

  long number;

  /** Whether this member has a link of its own to it, and whether that is up. */
  boolean neighbour;

  boolean linked;

  // Worked out by Paths.
  @Nullable Peer firstHop;
  int hops;
  boolean reachable;

  /** Whether it is within {@code max-hops}, so that the directory lists its queues. */
  boolean inRange;

  /** Whether it is out of reach, and no longer waited for. Others then take its work over. */
  boolean down;

  /** Runs while it is out of reach but not yet down. */
  Loop.@Nullable Timer patience;

  Peer(UUID id) {
    this.id = id;
  }

  /** Whether its consumers are known. They are not stored. */
  boolean isHeard() {
    return life != 0;
  }

  News wholeState() {
    return new News(
        id,
        life,
        number,
        true,
        profile,
        List.copyOf(queues.values()),
        List.of(),
        Map.of(),
        Map.copyOf(fullAddresses));
  }

  @Override
  public String toString() {
    return profile.name().isEmpty() ? id.toString() : "'%s' (%s)".formatted(profile.name(), id);
  }
}
