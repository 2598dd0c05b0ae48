package io.letomq.core.internal.queue;

import io.letomq.core.message.Header;
import io.letomq.core.store.Slot;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a browser, or a consumer of a non-destructive queue: it sees every waiting entry, and takes
 * none.
 */
final class BrowsingCursor extends QueueCursor {
  private static final int PAGE_ENTRIES = 200;

  private final long[] shown = new long[Header.MAX_PRIORITY + 1];

  /** Read from one lane and not yet shown, by position. */
  private final TreeMap<Long, QueueEntry> page = new TreeMap<>();

  private boolean reading;
  private int rewinds;

  BrowsingCursor(Queue queue, Predicate<QueueEntry> accepts) {
    super(queue, accepts);
  }

  @Override
  @Nullable QueueEntry peek() {
    searching = true;
    while (!reading && queue.dispatcher.step()) {
      int unread = highestUnreadLane();
      QueueEntry next = page.isEmpty() ? null : page.firstEntry().getValue();
      if (unread > (next == null ? -1 : next.slot.lane())) {
        dropPage();
        readPage(unread);
      } else if (next == null) {
        searching = false;
        return null;
      } else if (!next.isExpiredAt(queue.context.loop().nowMs()) && accepts.test(next)) {
        return next;
      } else {
        take(next);
      }
    }
    return null;
  }

  @Override
  void take(QueueEntry entry) {
    removed(entry.slot);
  }

  @Override
  void removed(Slot slot) {
    QueueEntry entry = page.remove(slot.position());
    if (entry != null) queue.context.memory().release(entry);
  }

  @Override
  void close() {
    dropPage();
    rewinds++;
  }

  /** Shows this slot, and all after it in its lane, again. */
  void rewindTo(Slot slot) {
    dropPage();
    moveBack(slot);
    rewinds++;
    queue.dispatcher.request();
  }

  private void dropPage() {
    if (!page.isEmpty()) moveBack(page.firstEntry().getValue().slot);
    page.values().forEach(queue.context.memory()::release);
    page.clear();
  }

  private void moveBack(Slot slot) {
    shown[slot.lane()] = Math.min(shown[slot.lane()], slot.position() - 1);
  }

  /** -1 if every lane has been read to its end. */
  private int highestUnreadLane() {
    for (int index = Header.MAX_PRIORITY; index >= 0; index--) {
      Lane lane = queue.existingLane(index);
      if (lane != null && lane.hasAfter(shown[index])) return index;
    }
    return -1;
  }

  private void readPage(int index) {
    Lane lane = queue.lane(index);
    reading = true;
    int rewindsBefore = rewinds;
    lane.peekToDeliver(
        lane.slot(shown[index]),
        PAGE_ENTRIES,
        stretch -> {
          reading = false;
          if (rewinds == rewindsBefore) {
            // Copies, because the originals may go to consumers and drop their messages meanwhile.
            for (QueueEntry entry : stretch.entries()) {
              QueueEntry copy =
                  new QueueEntry(queue, entry.slot, entry.storage, entry.message(), entry.failures);
              queue.context.memory().retain(copy);
              page.put(entry.position(), copy);
            }
            shown[index] = stretch.through().position();
          }
          queue.dispatcher.request();
        });
  }
}
