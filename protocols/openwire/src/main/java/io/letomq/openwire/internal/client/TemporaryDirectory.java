package io.letomq.openwire.internal.client;

import io.letomq.core.message.Destination;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The temporary destinations that OpenWire clients are told of. A client refuses to send to one
 * that no advisory has named, so every connection that watches hears of all. Used from any thread.
 */
final class TemporaryDirectory {
  private static final int MAX_FOREIGN = 10_000;
  private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Hears of changes, under the directory's lock. */
  interface Watcher {
    void changed(Destination destination, boolean exists);
  }

  /** Those that OpenWire clients made, each with the one who will say when it ends. */
  private final Map<Destination, Object> owned = new HashMap<>();

  /** Those of other protocols and other brokers, oldest first. Their end shows only by asking. */
  private final Set<Destination> foreign = new LinkedHashSet<>();

  private final Set<Watcher> watchers = new HashSet<>();
  private long sweptAtNanos = System.nanoTime();

  synchronized void watch(Watcher watcher) {
    watchers.add(watcher);
    owned.keySet().forEach(known -> watcher.changed(known, true));
    foreign.forEach(known -> watcher.changed(known, true));
  }

  synchronized void unwatch(Watcher watcher) {
    watchers.remove(watcher);
  }

  synchronized void created(Destination destination, Object owner) {
    foreign.remove(destination);
    owned.put(destination, owner);
    announce(destination, true);
  }

  synchronized void deleted(Destination destination, Object owner) {
    if (owned.remove(destination, owner)) announce(destination, false);
  }

  /**
   * For one that a client is about to meet.
   *
   * @return whether it is time to ask which of {@link #foreign()} have ended
   */
  synchronized boolean mentioned(Destination destination) {
    if (owned.containsKey(destination) || !foreign.add(destination)) return false;
    announce(destination, true);
    if (foreign.size() > MAX_FOREIGN) ended(foreign.iterator().next());
    if (System.nanoTime() - sweptAtNanos < SWEEP_NANOS) return false;
    sweptAtNanos = System.nanoTime();
    return true;
  }

  synchronized List<Destination> foreign() {
    return List.copyOf(foreign);
  }

  synchronized void ended(Destination destination) {
    if (foreign.remove(destination)) announce(destination, false);
  }

  private void announce(Destination destination, boolean exists) {
    watchers.forEach(watcher -> watcher.changed(destination, exists));
  }
}
