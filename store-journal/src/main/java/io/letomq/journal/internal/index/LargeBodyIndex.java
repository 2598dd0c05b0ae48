package io.letomq.journal.internal.index;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The chunks of large bodies, and how many entries and prepared branches refer to each body. */
public final class LargeBodyIndex {
  private static final class Chunks {
    final List<@Nullable Extent> extents = new ArrayList<>();
    long references;
  }

  private final Segments segments;
  private final Long2ObjectMap<Chunks> byId = new Long2ObjectOpenHashMap<>();
  private LongSet perhapsUnused = new LongOpenHashSet();

  public LargeBodyIndex(Segments segments) {
    this.segments = segments;
  }

  void putChunk(long id, int number, Extent extent) {
    List<@Nullable Extent> extents = chunksOf(id).extents;
    while (extents.size() <= number) extents.add(null);
    segments.addLive(extent.location(), extent.bytes());
    free(extents.set(number, extent));
  }

  public @Nullable Extent chunk(long id, int number) {
    Chunks chunks = byId.get(id);
    return chunks == null || number < 0 || number >= chunks.extents.size()
        ? null
        : chunks.extents.get(number);
  }

  void retain(long id) {
    if (id != IndexUpdate.NO_LARGE_BODY) chunksOf(id).references++;
  }

  void release(long id) {
    if (id != IndexUpdate.NO_LARGE_BODY && --chunksOf(id).references == 0) dropIfUnused(id);
  }

  /** Drops the body at the end of the commit, unless something then refers to it. */
  void dropIfUnused(long id) {
    perhapsUnused.add(id);
  }

  void endCommit() {
    if (perhapsUnused.isEmpty()) return;
    for (long id : perhapsUnused.toLongArray()) {
      Chunks chunks = byId.get(id);
      if (chunks != null && chunks.references == 0) byId.remove(id).extents.forEach(this::free);
    }
    perhapsUnused = new LongOpenHashSet();
  }

  /** Drops every body that nothing refers to, unfinished uploads among them. */
  public void endReplay() {
    perhapsUnused.addAll(byId.keySet());
    endCommit();
  }

  public Set<Long> unreferenced() {
    Set<Long> ids = new HashSet<>();
    byId.forEach(
        (id, chunks) -> {
          if (chunks.references == 0) ids.add(id);
        });
    return ids;
  }

  void copyTo(LargeBodyIndex copy) {
    byId.forEach(
        (id, chunks) -> {
          Chunks copied = copy.chunksOf(id);
          copied.extents.addAll(chunks.extents);
          copied.references = chunks.references;
        });
  }

  private Chunks chunksOf(long id) {
    return byId.computeIfAbsent(id, unused -> new Chunks());
  }

  private void free(@Nullable Extent extent) {
    if (extent != null) segments.addLive(extent.location(), -extent.bytes());
  }
}
