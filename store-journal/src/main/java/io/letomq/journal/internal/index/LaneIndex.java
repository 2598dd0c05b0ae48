package io.letomq.journal.internal.index;

import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One lane's rows, ordered by due time and then position, in blocks that are never empty. */
final class LaneIndex {
  /** Neighbours this small are joined, so that stragglers do not each keep a block. */
  private static final int JOIN_ROWS = RowBlock.MAX_ROWS * 3 / 4;

  private final List<RowBlock> blocks = new ArrayList<>(1);

  private final HeapCount heap;

  LaneIndex(HeapCount heap) {
    this.heap = heap;
  }

  /** It is no longer part of the index. */
  void release() {
    blocks.forEach(RowBlock::release);
  }

  boolean isEmpty() {
    return blocks.isEmpty();
  }

  /** Adds the row, and returns the one that it replaces. */
  @Nullable IndexRow put(IndexRow row) {
    if (blocks.isEmpty()) return startBlock(row);
    int at = blockFor(row.dueMs(), row.position());
    RowBlock block = unshared(at);
    int place = block.ceiling(row.dueMs(), row.position());
    if (holds(block, place, row.dueMs(), row.position())) {
      IndexRow replaced = block.get(place);
      block.set(place, row);
      return replaced;
    }
    if (block.size() < RowBlock.MAX_ROWS) {
      block.insert(place, row);
      return null;
    }
    if (at == blocks.size() - 1 && place == block.size()) return startBlock(row);
    split(at);
    return put(row);
  }

  @Nullable IndexRow find(Slot slot) {
    if (blocks.isEmpty()) return null;
    RowBlock block = blocks.get(blockFor(slot.dueMs(), slot.position()));
    int place = block.ceiling(slot.dueMs(), slot.position());
    return holds(block, place, slot.dueMs(), slot.position()) ? block.get(place) : null;
  }

  @Nullable IndexRow remove(Slot slot) {
    if (blocks.isEmpty()) return null;
    int at = blockFor(slot.dueMs(), slot.position());
    RowBlock block = unshared(at);
    int place = block.ceiling(slot.dueMs(), slot.position());
    if (!holds(block, place, slot.dueMs(), slot.position())) return null;
    IndexRow removed = block.get(place);
    block.remove(place);
    if (block.size() == 0) blocks.remove(at).release();
    else if (!joinWithNext(at - 1)) joinWithNext(at);
    return removed;
  }

  /**
   * The rows that the page asks for. With large messages there may be more than its bytes allow.
   */
  List<IndexRow> page(Page page) {
    List<IndexRow> rows = new ArrayList<>();
    if (blocks.isEmpty()) return rows;
    Slot after = page.after();
    long expiredByMs = page.expiredByMs();
    long bytes = 0;
    for (int at = blockFor(after.dueMs(), after.position()); at < blocks.size(); at++) {
      RowBlock block = blocks.get(at);
      if (expiredByMs != 0 && !block.hasExpiredBy(expiredByMs)) continue;
      int place = block.ceiling(after.dueMs(), after.position());
      if (holds(block, place, after.dueMs(), after.position())) place++;
      for (; place < block.size(); place++) {
        IndexRow row = block.get(place);
        if (expiredByMs != 0 && (row.expiresAtMs() == 0 || row.expiresAtMs() > expiredByMs))
          continue;
        rows.add(row);
        bytes += row.inlineBytes();
        if (rows.size() >= page.maxCount() || bytes >= page.maxBytes()) return rows;
      }
    }
    return rows;
  }

  void forEach(Consumer<IndexRow> action) {
    for (RowBlock block : blocks) {
      for (int place = 0; place < block.size(); place++) action.accept(block.get(place));
    }
  }

  void shareWith(LaneIndex copy) {
    blocks.forEach(RowBlock::share);
    copy.blocks.addAll(blocks);
  }

  /** The block at that place, ready to be changed. */
  private RowBlock unshared(int at) {
    RowBlock block = blocks.get(at);
    if (!block.isShared()) return block;
    var copy = new RowBlock(block.size(), heap);
    copy.append(block, 0, block.size());
    blocks.set(at, copy).release();
    return copy;
  }

  private static boolean holds(RowBlock block, int place, long dueMs, long position) {
    return place < block.size() && block.compare(place, dueMs, position) == 0;
  }

  /** The last block that starts at or before the key, or else the first. */
  private int blockFor(long dueMs, long position) {
    int low = 0;
    for (int high = blocks.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (blocks.get(middle).compare(0, dueMs, position) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private @Nullable IndexRow startBlock(IndexRow row) {
    var block = new RowBlock(blocks.isEmpty() ? 4 : RowBlock.MAX_ROWS, heap);
    block.insert(0, row);
    blocks.add(block);
    return null;
  }

  private void split(int at) {
    RowBlock full = blocks.get(at);
    int half = full.size() / 2;
    var left = new RowBlock(half, heap);
    var right = new RowBlock(half, heap);
    left.append(full, 0, half);
    right.append(full, half, full.size());
    blocks.set(at, left).release();
    blocks.add(at + 1, right);
  }

  private boolean joinWithNext(int at) {
    if (at < 0
        || at + 1 >= blocks.size()
        || blocks.get(at).size() + blocks.get(at + 1).size() > JOIN_ROWS) return false;
    RowBlock next = blocks.remove(at + 1);
    unshared(at).append(next, 0, next.size());
    next.release();
    return true;
  }
}
