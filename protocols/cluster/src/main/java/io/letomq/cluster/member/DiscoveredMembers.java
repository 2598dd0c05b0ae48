package io.letomq.cluster.member;

import io.letomq.cluster.discovery.Discovery;
import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.settings.Quantities;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Where discovery has lately seen members. Anyone can replay old heartbeats, so when there are too
 * many to call they take turns. Any thread may use it.
 */
final class DiscoveredMembers {
  /** Each costs connection attempts. */
  private static final int MAX_CALLED = 256;

  /** Only what a member has signed gets here, so this bounds the cluster's whole history. */
  private static final int MAX_KEPT = 100_000;

  /** Longer than an attempt to connect may take. */
  private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(15);

  private static final long LIFETIME_NANOS =
      TimeUnit.MILLISECONDS.toNanos(2 * Quantities.millis(Discovery.LONGEST_PERIOD));

  private final LongSupplier nanoClock;

  /** In the order of their turns, which being seen again does not change. */
  private final Map<MemberAddress, Long> seenAtNanos = new LinkedHashMap<>();

  private long turnBeganNanos;

  DiscoveredMembers(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
    turnBeganNanos = nanoClock.getAsLong();
  }

  synchronized void add(MemberAddress found) {
    if (seenAtNanos.size() < MAX_KEPT || seenAtNanos.containsKey(found))
      seenAtNanos.put(found, nanoClock.getAsLong());
  }

  synchronized List<MemberAddress> toCall() {
    long now = nanoClock.getAsLong();
    seenAtNanos.values().removeIf(seenAt -> now - seenAt > LIFETIME_NANOS);
    if (now - turnBeganNanos >= TURN_NANOS) {
      turnBeganNanos = now;
      for (MemberAddress called : firstInLine())
        seenAtNanos.put(called, seenAtNanos.remove(called));
    }
    return firstInLine();
  }

  private List<MemberAddress> firstInLine() {
    return seenAtNanos.keySet().stream().limit(MAX_CALLED).toList();
  }
}
