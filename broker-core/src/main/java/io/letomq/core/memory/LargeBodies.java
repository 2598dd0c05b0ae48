package io.letomq.core.memory;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The chunks of large bodies, and how many messages refer to each body. */
final class LargeBodies {
  private final Map<Long, Map<Integer, byte[]>> chunks = new HashMap<>();
  private final Map<Long, Integer> references = new HashMap<>();

  /** Judged only when the commit ends, since a move releases a body before it retains it again. */
  private final Set<Long> doubtful = new HashSet<>();

  private long heapBytes;

  void put(long id, int index, byte[] bytes) {
    byte[] replaced = chunks.computeIfAbsent(id, absent -> new HashMap<>()).put(index, bytes);
    heapBytes += bytes.length - (replaced == null ? 0 : replaced.length);
  }

  Optional<byte[]> read(long id, int index) {
    return Optional.ofNullable(chunks.getOrDefault(id, Map.of()).get(index));
  }

  void retain(Message message) {
    LargeBody body = message.largeBody();
    if (body != null) references.merge(body.id(), 1, Integer::sum);
  }

  void release(Message message) {
    LargeBody body = message.largeBody();
    if (body == null) return;
    references.computeIfPresent(body.id(), (id, count) -> count == 1 ? null : count - 1);
    doubtful.add(body.id());
  }

  void dropUnlessReferenced(long id) {
    doubtful.add(id);
  }

  void dropUnreferenced() {
    doubtful.addAll(chunks.keySet());
    endCommit();
  }

  void endCommit() {
    for (long id : doubtful) {
      Map<Integer, byte[]> dropped = references.containsKey(id) ? null : chunks.remove(id);
      if (dropped != null) dropped.values().forEach(chunk -> heapBytes -= chunk.length);
    }
    doubtful.clear();
  }

  Set<Long> unreferenced() {
    Set<Long> ids = new HashSet<>(chunks.keySet());
    ids.removeAll(references.keySet());
    return ids;
  }

  /** Only to be read. */
  LargeBodies copy() {
    LargeBodies copy = new LargeBodies();
    chunks.forEach((id, byIndex) -> copy.chunks.put(id, Map.copyOf(byIndex)));
    return copy;
  }

  long heapBytes() {
    return heapBytes;
  }
}
