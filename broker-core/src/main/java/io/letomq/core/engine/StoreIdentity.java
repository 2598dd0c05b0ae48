package io.letomq.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredRecord;
import io.letomq.core.store.Successor;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/** Makes sure that a store is fit to serve, and gives it a node id if it has none. */
final class StoreIdentity {
  private StoreIdentity() {}

  static void read(
      QueueContext context, Wildcards wildcards, Recovered recovered, Consumer<UUID> then) {
    CommitBatcher log = context.log();
    Map<String, byte[]> facts = new HashMap<>();
    log.forEachRecord(
        StoredRecord.STORE_SPACE,
        record -> facts.put(record.key(), record.value()),
        () -> {
          if (facts.containsKey(StoredRecord.INCOMPLETE_KEY))
            throw new StoreException(StoreException.Problem.FAILED, refusal(facts));
          if (facts.containsKey(StoredRecord.FENCED_KEY)) liftFence(log);
          noteWildcards(log, facts, wildcards, recovered);
          byte[] stored = facts.get(StoredRecord.NODE_ID_KEY);
          UUID id =
              stored == null
                  ? new UUID(context.random().nextLong(), context.random().nextLong())
                  : UUID.fromString(new String(stored, UTF_8));
          if (stored == null) put(log, StoredRecord.NODE_ID_KEY, id.toString());
          then.accept(id);
        });
  }

  /** Under other signs a subscription would hear other addresses, or be replaced by its client. */
  private static void noteWildcards(
      CommitBatcher log, Map<String, byte[]> facts, Wildcards configured, Recovered recovered) {
    byte[] stored = facts.get(StoredRecord.WILDCARDS_KEY);
    Wildcards former =
        stored == null ? Wildcards.DEFAULT : Wildcards.ofSigns(new String(stored, UTF_8));
    if (former.equals(configured)) return;
    for (QueueDefinition queue : recovered.queues()) {
      // An import has no node id yet, and was made for this configuration.
      if (facts.containsKey(StoredRecord.NODE_ID_KEY)
          && queue.routingType() == RoutingType.MULTICAST
          && queue.origin() != Origin.CONFIGURED)
        throw new StoreException(
            StoreException.Problem.FAILED,
            "The store has subscriptions, such as '%s', that were made with the delimiter %s, any-words %s and single-word %s. Set wildcard-addresses to those, and change it once they are deleted."
                .formatted(queue.name(), former.delimiter(), former.any(), former.one()));
    }
    put(log, StoredRecord.WILDCARDS_KEY, configured.signs());
  }

  private static void put(CommitBatcher log, String key, String value) {
    log.add(new Change.PutRecord(StoredRecord.STORE_SPACE, key, value.getBytes(UTF_8)));
  }

  /** The move that fenced applications out ended with its broker, before it was decided. */
  private static void liftFence(CommitBatcher log) {
    log.add(new Change.DeleteRecord(StoredRecord.STORE_SPACE, StoredRecord.FENCED_KEY));
    log.add(new Change.DeleteRecord(StoredRecord.STORE_SPACE, StoredRecord.INCOMPLETE_KEY));
  }

  private static String refusal(Map<String, byte[]> facts) {
    byte[] successor = facts.get(StoredRecord.SUCCESSOR_KEY);
    if (successor == null)
      return "A copy into this store was begun and not finished, so it lacks messages. Run the same 'leto data migrate' or 'leto data import' again.";
    return Successor.decode(successor).notice()
        + (facts.containsKey(StoredRecord.FENCED_KEY)
            ? " That move was cut off at its last step: run the same 'leto data migrate' again, and then set the store in etc/broker.yaml as it says."
            : " Name that store in etc/broker.yaml, or take this one back into use with 'leto data reinstate'.");
  }
}
