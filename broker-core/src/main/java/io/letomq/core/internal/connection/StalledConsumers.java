package io.letomq.core.internal.connection;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.session.BrokerException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes memory back from clients that have stopped reading, but only while other consumers wait for
 * it. Half of a message may be on the socket, so the connection has to end. Owned by the loop.
 */
public final class StalledConsumers {
  public static final long PERIOD_MS = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(StalledConsumers.class);
  private static final int PATIENCE_PERIODS = 3;

  private record Progress(long writtenBytes, int idlePeriods) {}

  private final Connections connections;
  private Map<ClientConnection, Progress> seen = Map.of();

  public StalledConsumers(Connections connections) {
    this.connections = connections;
  }

  public void check() {
    MemoryBudget budget = connections.budget;
    Map<ClientConnection, Progress> before = seen;
    seen = new HashMap<>();
    // Deliveries that wait to be converted fill their own share too, through no fault of theirs.
    MemoryUse scarce =
        isScarce(MemoryUse.CONVERSIONS) ? MemoryUse.CONVERSIONS : MemoryUse.DELIVERIES;
    if (!isScarce(scarce)) return;
    List<ClientConnection> stalled = new ArrayList<>();
    for (ClientConnection connection : connections.all()) {
      if (heldBytes(connection, scarce) == 0) continue;
      long written =
          connection.client().writtenBytes()
              + connection.consumers().mapToLong(consumer -> consumer.window.progress()).sum();
      Progress last = before.get(connection);
      int idlePeriods =
          last != null && last.writtenBytes == written && !awaitsStore(connection)
              ? last.idlePeriods + 1
              : 0;
      seen.put(connection, new Progress(written, idlePeriods));
      if (idlePeriods >= PATIENCE_PERIODS) stalled.add(connection);
    }
    stalled.sort(Comparator.comparingLong(connection -> -heldBytes(connection, scarce)));
    long freedBytes = 0;
    for (ClientConnection connection : stalled) {
      if (freedBytes >= budget.usedBytes(scarce) / 2) return;
      freedBytes += heldBytes(connection, scarce);
      disconnect(connection);
    }
  }

  /** Then it is not the client that is slow. */
  private static boolean awaitsStore(ClientConnection connection) {
    return connection.consumers().anyMatch(consumer -> consumer.window.isReadingChunk());
  }

  private boolean isScarce(MemoryUse use) {
    return connections.budget.waiting(use) > 0 && !connections.budget.hasRoom(use);
  }

  private static long heldBytes(ClientConnection connection, MemoryUse use) {
    return connection.consumers().mapToLong(consumer -> consumer.window.heldBytes(use)).sum();
  }

  private static void disconnect(ClientConnection connection) {
    LOG.warn(
        "Closing the connection from {}, which reads nothing while other consumers wait for its memory. Raising global-max-size would give such clients more time.",
        connection.client().remoteAddress());
    BrokerException reason =
        new BrokerException(
            BrokerException.Reason.LIMIT_EXCEEDED,
            "This connection read nothing while the broker was short of memory. Its messages are back in their queues; connect again.");
    connection.openWork().forEach(PendingTransaction::excuse);
    connection.disconnect(reason, true);
  }
}
