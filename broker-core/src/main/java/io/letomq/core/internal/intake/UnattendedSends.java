package io.letomq.core.internal.intake;

import io.letomq.core.internal.queue.QueueEntry;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/**
 * Lets a message wait for its plug-ins when it has no session to wait in, as a notification or an
 * operator's send has none. Those of one address keep their order.
 */
final class UnattendedSends {
  private static final long MAX_WAITING_BYTES = 8 << 20;

  private record Waiting(Admitted admitted, Runnable route, long bytes) {}

  private final BlockedSenders blockedSenders;
  private final Map<String, ArrayDeque<Waiting>> byAddress = new HashMap<>();
  private long waitingBytes;

  UnattendedSends(BlockedSenders blockedSenders) {
    this.blockedSenders = blockedSenders;
  }

  boolean isFull() {
    return waitingBytes > MAX_WAITING_BYTES;
  }

  /** Runs the task once the message is ready, which is usually at once. */
  void add(Admitted admitted, Runnable route) {
    String address = admitted.target.address().name();
    ArrayDeque<Waiting> line = byAddress.computeIfAbsent(address, first -> new ArrayDeque<>(1));
    long bytes = QueueEntry.footprint(admitted.message());
    line.add(new Waiting(admitted, route, bytes));
    waitingBytes += bytes;
    if (line.size() == 1) routeWhatIsReady(address, line);
  }

  private void routeWhatIsReady(String address, ArrayDeque<Waiting> line) {
    while (!line.isEmpty() && line.element().admitted().isReady()) {
      line.element().route().run();
      waitingBytes -= line.remove().bytes();
    }
    if (line.isEmpty()) byAddress.remove(address);
    else
      blockedSenders.await(
          line.element().admitted().blockReason(), () -> routeWhatIsReady(address, line));
  }
}
