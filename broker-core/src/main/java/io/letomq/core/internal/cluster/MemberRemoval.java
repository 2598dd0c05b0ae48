package io.letomq.core.internal.cluster;

import io.letomq.core.internal.cluster.format.UpdateMessages;
import io.letomq.core.internal.cluster.forwarding.ForwardingResult;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.management.ForgottenMemberView;
import io.letomq.core.management.MemberView;
import io.letomq.core.message.Message;
import java.util.EnumMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Empties the link to a member that is gone for good, and deletes it. Each message moves in one
 * commit, and a link without a member is found again after a crash.
 */
final class MemberRemoval {
  private static final Logger LOG = LoggerFactory.getLogger(MemberRemoval.class);
  private static final long RETRY_MS = 100;

  /** Completes on the loop, once all that it did is durable. */
  final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  private final Membership membership;
  private final UUID member;
  private final Map<ForwardingResult, Long> counts = new EnumMap<>(ForwardingResult.class);

  MemberRemoval(Membership membership, UUID member) {
    this.membership = membership;
    this.member = member;
  }

  void start() {
    Queue link = membership.links.existing(member);
    if (link == null || hasReturned()) {
      finish();
      return;
    }
    Predicate<QueueEntry> inDoubt = membership.links.inDoubt(link).newTest();
    QueueScan.over(
        link,
        entry -> {
          if (hasReturned()) return false;
          Message message = entry.message();
          boolean doubtful = inDoubt.test(entry);
          if (link.remove(entry, Outcome.FORWARDED) && !UpdateMessages.isUpdate(message))
            counts.merge(membership.router.reclaim(message, member, doubtful), 1L, Long::sum);
          return true;
        },
        () -> {
          boolean empty = link.counters().isComplete() && link.counters().count() == 0;
          if (empty && !link.isDeleted() && !hasReturned()) {
            membership.links.inDoubt(link).erase();
            membership.destinations.delete(link);
            finish();
          } else membership.loop.schedule(this::start, RETRY_MS);
        });
  }

  /** What it has done so far. */
  ForgottenMemberView view(MemberView last) {
    return new ForgottenMemberView(
        last.id(),
        last.name(),
        last.address(),
        last.standbys(),
        last.state(),
        last.hops(),
        last.queues(),
        last.consumers(),
        last.backlog(),
        last.backlogBytes(),
        count(ForwardingResult.ROUTED),
        count(ForwardingResult.IN_DOUBT),
        count(ForwardingResult.UNDELIVERABLE),
        count(ForwardingResult.ENDED),
        finished.isDone());
  }

  private void finish() {
    LOG.info(
        "Forgot member {}. Of its messages, {} were routed again, {} in doubt and {} with nowhere to go became dead letters, and {} ended with its non-durable queues",
        member,
        count(ForwardingResult.ROUTED),
        count(ForwardingResult.IN_DOUBT),
        count(ForwardingResult.UNDELIVERABLE),
        count(ForwardingResult.ENDED));
    membership.log.afterDurable(() -> finished.complete(true));
  }

  private long count(ForwardingResult result) {
    return counts.getOrDefault(result, 0L);
  }

  private boolean hasReturned() {
    Peer peer = membership.peerTable.get(member);
    return peer != null && peer.neighbour;
  }
}
