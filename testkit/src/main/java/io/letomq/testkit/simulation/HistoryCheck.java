package io.letomq.testkit.simulation;

import io.letomq.core.message.Notes;
import io.letomq.core.store.Entry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** After any crash, a durable message that a queue has had is either in it or in its history. */
final class HistoryCheck {

  static final int RETENTION_ROUNDS = 5;

  /** By then a message's segment has closed, and been swept. */
  static final int AGEING_ROUNDS = RETENTION_ROUNDS + 3;

  private static final String SEGMENT = "$.history.";
  private static final String STAGED_SEGMENT = "$.staging.";
  private static final int SEGMENT_PREFIX_LENGTH = 30;

  /** The last round in which each copy was known to be in its queue. */
  private final Map<String, Integer> seen = new HashMap<>();

  /** Call it when all that the model holds is durable, or was before it was removed. */
  void note(Model model) {
    for (QueueModel queue : model.queues()) {
      for (Copy copy : queue.copies.values()) {
        // A displaced one stays in the model until a browser has missed it.
        if (!copy.isDurable()) continue;
        String key = queue.rules.name() + " #" + copy.key();
        if (queue.rules.displaces()) seen.putIfAbsent(key, model.round());
        else seen.put(key, model.round());
      }
    }
  }

  /**
   * Judges the history that a restart found, and takes it out of the map.
   *
   * @param wasFull whether the store has been full since the last restart, and so kept none
   */
  void restarted(Map<String, List<Entry>> entriesByQueue, int round, boolean wasFull) {
    Set<String> stored = new HashSet<>();
    entriesByQueue.keySet().removeIf(name -> name.startsWith(STAGED_SEGMENT));
    entriesByQueue.forEach(
        (name, entries) -> {
          String queue = name.startsWith(SEGMENT) ? name.substring(SEGMENT_PREFIX_LENGTH) : name;
          for (Entry entry : entries) {
            if (!stored.add(keyOf(queue, entry)))
              throw new AssertionError(keyOf(queue, entry) + " is twice in its queue and history");
          }
        });
    entriesByQueue.keySet().removeIf(name -> name.startsWith(SEGMENT));
    seen.forEach(
        (key, lastRound) -> {
          if (!wasFull && round - lastRound < RETENTION_ROUNDS && !stored.contains(key))
            throw new AssertionError(key + " has left its queue, and is not in the history");
        });
    seen.keySet().retainAll(stored);
  }

  private static String keyOf(String queue, Entry entry) {
    boolean isGraveyard = queue.equals(Topology.DEAD_LETTERS) || queue.equals(Topology.EXPIRED);
    Object origin = isGraveyard ? entry.message().header().notes().get(Notes.ORIG_QUEUE) : "";
    return queue + " #" + Sent.numberOf(entry.message()) + origin;
  }
}
