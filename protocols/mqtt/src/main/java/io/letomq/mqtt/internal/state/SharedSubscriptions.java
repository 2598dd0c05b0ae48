package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.function.Predicate.not;

import io.letomq.core.store.Change;
import io.letomq.mqtt.internal.message.TopicFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Who belongs to each shared subscription. Its queue lasts while any session does, connected or
 * not. Each queue has a record, so that a start finds those whose members all ended with the last
 * run.
 */
final class SharedSubscriptions {
  private static final String SPACE = "mqtt.shares";

  private final BackgroundClient background;
  private final Map<String, Integer> memberCounts = new HashMap<>();
  private final Map<String, Set<String>> queuesByClient = new HashMap<>();

  SharedSubscriptions(BackgroundClient background) {
    this.background = background;
  }

  CompletableFuture<Void> recover() {
    List<String> stored = new ArrayList<>();
    return SessionRecords.scanSubscriptions(
            background.session(),
            (clientId, subscription) -> {
              TopicFilter filter = TopicFilter.parse(subscription.filter());
              if (filter.isShared()) add(clientId, filter.queueName(clientId));
            })
        .thenCompose(done -> background.scanAll(SPACE, record -> stored.add(record.key())))
        .thenCompose(
            done -> delete(stored.stream().filter(not(memberCounts::containsKey)).toList()));
  }

  /** Completes behind any deletion of an earlier queue of that name. */
  CompletableFuture<Void> join(String clientId, String queueName) {
    add(clientId, queueName);
    return background.write(List.of(RecordCodec.put(SPACE, queueName, RecordCodec.writer())));
  }

  CompletableFuture<Void> leave(String clientId, String queueName) {
    Set<String> queues = queuesByClient.get(clientId);
    if (queues == null || !queues.remove(queueName)) return allOf();
    if (queues.isEmpty()) queuesByClient.remove(clientId);
    boolean last =
        memberCounts.computeIfPresent(queueName, (name, count) -> count == 1 ? null : count - 1)
            == null;
    return last ? delete(List.of(queueName)) : allOf();
  }

  CompletableFuture<Void> leaveAll(String clientId) {
    List<String> queues = List.copyOf(queuesByClient.getOrDefault(clientId, Set.of()));
    return allOf(
        queues.stream().map(queue -> leave(clientId, queue)).toArray(CompletableFuture<?>[]::new));
  }

  boolean hasOneMember(String queueName) {
    return memberCounts.getOrDefault(queueName, 0) == 1;
  }

  private void add(String clientId, String queueName) {
    if (queuesByClient.computeIfAbsent(clientId, id -> new HashSet<>()).add(queueName))
      memberCounts.merge(queueName, 1, Integer::sum);
  }

  private CompletableFuture<Void> delete(List<String> queueNames) {
    return allOf(
        background.deleteQueues(queueNames),
        background.write(
            queueNames.stream()
                .<Change.ToRecord>map(name -> new Change.DeleteRecord(SPACE, name))
                .toList()));
  }
}
