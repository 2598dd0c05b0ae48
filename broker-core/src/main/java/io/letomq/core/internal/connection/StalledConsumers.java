package io.letomq.core.internal.connection;

import static java.util.Objects.requireNonNull;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.session.BrokerException;
import java.util.Comparator;
import java.util.LinkedHashMap;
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
    seen = new LinkedHashMap<>();
    // Deliveries that wait to be converted fill their own share too, through no fault of theirs.
    MemoryUse scarce =
        isScarce(MemoryUse.CONVERSIONS) ? MemoryUse.CONVERSIONS : MemoryUse.DELIVERIES;
    if (!isScarce(scarce)) return;
    for (ClientConnection connection : connections.all()) {
      if (heldBytes(connection, scarce) == 0) continue;
      long written =
          connection.client().writtenBytes()
              + connection.consumers().mapToLong(consumer -> consumer.window.progress()).sum();
      Progress last = before.get(connection);
      seen.put(
          connection,
          new Progress(
              written,
              last != null && last.writtenBytes == written && !awaitsStore(connection)
                  ? last.idlePeriods + 1
                  : 0));
    }
    List<ClientConnection> stalled =
        seen.keySet().stream()
            .filter(
                connection -> requireNonNull(seen.get(connection)).idlePeriods >= PATIENCE_PERIODS)
            .sorted(Comparator.comparingLong(connection -> -heldBytes(connection, scarce)))
            .toList();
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
    return connection
        .consumers()
        .map(consumer -> consumer.window)
        .mapToLong(
            use == MemoryUse.CONVERSIONS
                ? DeliveryWindow::conversionBytes
                : DeliveryWindow::unsentBytes)
        .sum();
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
