package io.letomq.core.internal.queue;

import io.letomq.core.management.CloseCount;
import io.letomq.core.session.Lifetime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out what the end of a client's work would do to messages, and changes nothing. Tell it of
 * the rollbacks before the consumers, as they come in that order.
 */
public final class CloseForecast {
  private static final class QueueShare {
    long returned;
    long exhausted;
    int consumers;
    int browsers;
    boolean ends;
  }

  private final Map<Queue, QueueShare> shares = new HashMap<>();
  private final Map<QueueConsumer, List<UnsettledEntry>> keptByRollbacks = new HashMap<>();

  public void rollsBack(UnsettledEntry claim) {
    QueueConsumer consumer = claim.consumer();
    if (claim.isKeptOnRollback() && !consumer.isClosed())
      keptByRollbacks.computeIfAbsent(consumer, unused -> new ArrayList<>()).add(claim);
    else givesBack(claim, true);
  }

  public void closes(QueueConsumer consumer, boolean countAsFailed) {
    QueueShare share = shareOf(consumer.queue);
    if (consumer.isBrowser()) share.browsers++;
    else share.consumers++;
    List<UnsettledEntry> claims = consumer.unsettled();
    claims.addAll(keptByRollbacks.getOrDefault(consumer, List.of()));
    for (UnsettledEntry claim : claims)
      givesBack(claim, countAsFailed && consumer.failsAtClose(claim, claim == claims.get(0)));
  }

  public void deletes(Queue queue) {
    shareOf(queue).ends = true;
  }

  public CloseCount count(boolean endsConnection) {
    long returned = 0;
    long deadLettered = 0;
    long lost = 0;
    for (Map.Entry<Queue, QueueShare> each : shares.entrySet()) {
      Queue queue = each.getKey();
      QueueShare share = each.getValue();
      if (queue.policy().redelivery.keepsDeadLetters()) deadLettered += share.exhausted;
      else lost += share.exhausted;
      if (empties(queue, share)) lost += queue.counters().count() - share.exhausted;
      else returned += share.returned;
    }
    return new CloseCount(returned, deadLettered, lost, endsConnection);
  }

  private static boolean empties(Queue queue, QueueShare share) {
    if (share.ends) return true;
    if (share.consumers < queue.dispatcher.consumerCount()) return false;
    return queue.policy().purgeOnNoConsumers
        || (queue.lifetime() == Lifetime.CONSUMERS
            && share.browsers == queue.dispatcher.browserCount());
  }

  private void givesBack(UnsettledEntry claim, boolean failed) {
    QueueEntry entry = claim.entry();
    if (entry == null || entry.gone) return;
    Queue queue = entry.queue;
    if (failed && queue.policy().redelivery.isExhausted(queue, entry.failures + 1))
      shareOf(queue).exhausted++;
    else shareOf(queue).returned++;
  }

  private QueueShare shareOf(Queue queue) {
    return shares.computeIfAbsent(queue, unused -> new QueueShare());
  }
}
