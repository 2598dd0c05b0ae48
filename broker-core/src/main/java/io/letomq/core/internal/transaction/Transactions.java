package io.letomq.core.internal.transaction;

import io.letomq.core.internal.routing.Routing;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Limits;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Begins transactions, and rolls back the XA branches that take too long. */
public final class Transactions {
  final Set<Work> timed = new LinkedHashSet<>();
  private final Routing routing;
  private @Nullable Rules rulesRead;
  private long defaultTimeoutMs;

  public Transactions(Routing routing) {
    this.routing = routing;
  }

  /** A local transaction, which lasts as long as its session wants. */
  public Work begin() {
    return new Work(this, routing, 0);
  }

  /**
   * @param timeoutMs 0 for the configured one
   */
  Work beginBranch(long timeoutMs) {
    Rules rules = routing.topology.rules();
    if (rules != rulesRead) defaultTimeoutMs = rules.get(BrokerSettings.TRANSACTION_TIMEOUT);
    rulesRead = rules;
    return new Work(this, routing, timeoutMs > 0 ? timeoutMs : defaultTimeoutMs);
  }

  Limits limits() {
    return routing.topology.rules().limits();
  }

  public void rollBackOverdue() {
    long nowNanos = routing.context.loop().nanoTime();
    List.copyOf(timed).forEach(work -> work.rollBackIfOverdue(nowNanos));
  }
}
