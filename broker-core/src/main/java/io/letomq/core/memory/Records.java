package io.letomq.core.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The records of all spaces, in the order of their keys' UTF-8 bytes. */
final class Records {
  /** An estimate of the objects around a record's key and value. */
  private static final int OVERHEAD_BYTES = 160;

  private final Map<String, NavigableMap<byte[], StoredRecord>> spaces = new HashMap<>();
  private long heapBytes;

  void put(StoredRecord record) {
    delete(record.space(), record.key());
    spaces
        .computeIfAbsent(record.space(), absent -> new TreeMap<>(Arrays::compareUnsigned))
        .put(record.key().getBytes(UTF_8), record);
    heapBytes += heapBytes(record);
  }

  void delete(String space, String key) {
    NavigableMap<byte[], StoredRecord> records = spaces.get(space);
    if (records == null) return;
    StoredRecord deleted = records.remove(key.getBytes(UTF_8));
    if (deleted != null) heapBytes -= heapBytes(deleted);
    if (records.isEmpty()) spaces.remove(space);
  }

  List<StoredRecord> read(String space, String afterKey, int maxCount) {
    NavigableMap<byte[], StoredRecord> records = spaces.get(space);
    if (records == null) return List.of();
    List<StoredRecord> page = new ArrayList<>();
    for (StoredRecord record : records.tailMap(afterKey.getBytes(UTF_8), false).values()) {
      page.add(record);
      if (page.size() >= maxCount) break;
    }
    return page;
  }

  Set<String> spaces() {
    return Set.copyOf(spaces.keySet());
  }

  /** Only to be read. */
  Records copy() {
    Records copy = new Records();
    spaces.forEach((space, records) -> copy.spaces.put(space, new TreeMap<>(records)));
    return copy;
  }

  long heapBytes() {
    return heapBytes;
  }

  private static long heapBytes(StoredRecord record) {
    return OVERHEAD_BYTES + 2L * record.key().length() + record.value().length;
  }
}
