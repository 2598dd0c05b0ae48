package io.letomq.journal.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The keys of records and definitions, in the order of their UTF-8 bytes. The values stay on disk.
 */
public final class ValueIndex {
  /** A key's node, array and extent. */
  private static final int KEY_BYTES = 90;

  private static final int NODE_BYTES = 40;

  private final HeapCount heap;
  private final Segments segments;
  private final LargeBodyIndex bodies;
  private final Map<String, NavigableMap<byte[], Extent>> spaces = new HashMap<>();
  private final Map<Extent, List<Long>> largeBodyIds = new HashMap<>();

  ValueIndex(Segments segments, LargeBodyIndex bodies, HeapCount heap) {
    this.heap = heap;
    this.segments = segments;
    this.bodies = bodies;
  }

  void put(IndexUpdate.Put update, Extent extent) {
    segments.addLive(extent.location(), extent.bytes());
    update.largeBodyIds().forEach(bodies::retain);
    if (!update.largeBodyIds().isEmpty()) largeBodyIds.put(extent, update.largeBodyIds());
    byte[] key = update.key().getBytes(UTF_8);
    heap.bytes += KEY_BYTES + key.length;
    free(
        key,
        spaces
            .computeIfAbsent(update.space(), unused -> new TreeMap<>(Arrays::compareUnsigned))
            .put(key, extent));
  }

  void delete(String space, String key) {
    NavigableMap<byte[], Extent> keys = spaces.get(space);
    if (keys == null) return;
    byte[] bytes = key.getBytes(UTF_8);
    free(bytes, keys.remove(bytes));
    if (keys.isEmpty()) spaces.remove(space);
  }

  public @Nullable Extent find(String space, String key) {
    NavigableMap<byte[], Extent> keys = spaces.get(space);
    return keys == null ? null : keys.get(key.getBytes(UTF_8));
  }

  /**
   * The values whose keys follow the given one, ending with the one that reaches {@code maxBytes}.
   */
  public List<Extent> after(String space, String key, int maxCount, long maxBytes) {
    List<Extent> page = new ArrayList<>();
    NavigableMap<byte[], Extent> keys = spaces.get(space);
    if (keys == null) return page;
    long bytes = 0;
    for (Extent extent : keys.tailMap(key.getBytes(UTF_8), false).values()) {
      if (page.size() >= maxCount || bytes >= maxBytes) break;
      page.add(extent);
      bytes += extent.bytes();
    }
    return page;
  }

  public List<Extent> all(String space) {
    NavigableMap<byte[], Extent> keys = spaces.get(space);
    return keys == null ? List.of() : List.copyOf(keys.values());
  }

  public Set<String> recordSpaces() {
    return spaces.keySet().stream()
        .filter(space -> !DefinitionCodec.isOwnSpace(space))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Returns the heap that the copy takes. */
  long copyTo(ValueIndex copy) {
    spaces.forEach((space, keys) -> copy.spaces.put(space, new TreeMap<>(keys)));
    return spaces.values().stream().mapToLong(Map::size).sum() * NODE_BYTES;
  }

  private void free(byte[] key, @Nullable Extent extent) {
    if (extent == null) return;
    heap.bytes -= KEY_BYTES + key.length;
    segments.addLive(extent.location(), -extent.bytes());
    List<Long> held = largeBodyIds.remove(extent);
    if (held != null) held.forEach(bodies::release);
  }
}
