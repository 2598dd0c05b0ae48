package io.letomq.core.internal.queue;

import io.letomq.core.message.Message;

/** Takes the entries that no consumer here wants out of a queue, in order, for somewhere else. */
public final class Redistributor {
  private static final long FULL_RETRY_MS = 10;

  /** Where the entries go. */
  public interface Sink {
    /** After its answer for any message has changed, call {@link #rescan}. */
    boolean wants(Message message);

    boolean hasRoom();

    /** Called in the commit that removes the entry. */
    void take(Message message, int failures);
  }

  final QueueCursor cursor;
  private final Queue queue;
  private final Sink sink;
  private boolean waiting;

  /** Starts at once. A queue has one at most. */
  public Redistributor(Queue queue, Sink sink) {
    this.queue = queue;
    this.sink = sink;
    cursor = new ConsumingCursor(queue, entry -> sink.wants(entry.message()));
    queue.dispatcher.setRedistributor(this);
  }

  public void rescan() {
    cursor.rescan();
    queue.dispatcher.request();
  }

  public void close() {
    queue.dispatcher.setRedistributor(null);
  }

  void run() {
    while (sink.hasRoom()) {
      QueueEntry entry = cursor.peek();
      if (entry == null) return;
      Message message = entry.message();
      cursor.take(entry);
      queue.remove(entry, Outcome.FORWARDED);
      sink.take(message, entry.failures);
    }
    if (waiting) return;
    waiting = true;
    queue.context.loop().schedule(this::retry, FULL_RETRY_MS);
  }

  private void retry() {
    waiting = false;
    queue.dispatcher.request();
  }
}
