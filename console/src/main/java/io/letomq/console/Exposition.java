package io.letomq.console;

import io.letomq.core.management.Distribution;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.MemberView;
import io.letomq.core.management.MemoryView;
import io.letomq.core.management.Overview;
import io.letomq.core.management.QueueView;
import io.letomq.core.management.StoreView;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Writes one snapshot of the engine as Prometheus text. Meters in a registry would be ten objects
 * for each queue, to be kept in step with the queues and sorted at every scrape.
 */
final class Exposition {
  private static final int BYTES_PER_QUEUE = 600;

  private final Overview broker;
  private final List<QueueView> queues;
  private final List<MemberView> members;
  private final List<LinkView> links;
  private final StringBuilder text = new StringBuilder(0);

  Exposition(
      Overview broker, List<QueueView> queues, List<MemberView> members, List<LinkView> links) {
    this.members = members;
    this.links = links;
    this.broker = broker;
    this.queues = queues;
  }

  String after(String head) {
    text.ensureCapacity(2 * head.length() + queues.size() * BYTES_PER_QUEUE);
    text.append(head);
    single("leto_queues", "Queues that exist.", broker.queues());
    single("leto_connections", "Clients that have logged in.", broker.connections());
    single(
        "leto_prepared_transactions",
        "XA branches that wait for their outcome.",
        broker.preparedTransactions());
    single("leto_memory_used_bytes", "The part of global-max-size in use.", broker.memoryBytes());
    single("leto_memory_limit_bytes", "The setting global-max-size.", broker.memoryLimitBytes());
    new Series<>(broker.memory(), view -> "{use=\"%s\"}".formatted(view.use()))
        .add(
            "leto_memory_use_bytes",
            "The part of global-max-size that this use has.",
            MemoryView::usedBytes)
        .add("leto_memory_share_bytes", "The most that it may have.", MemoryView::shareBytes)
        .add(
            "leto_memory_waiting",
            "Senders, consumers or tasks that wait for it.",
            MemoryView::waiting);
    single("leto_standbys", "Nodes that stand by.", broker.standbys().size());
    writeStore(broker.store());
    writeQueues();
    writeOtherBrokers();
    return text.toString();
  }

  private void writeStore(StoreView store) {
    single("leto_store_full", "1 while sends wait for disk space.", store.full() ? 1 : 0);
    single(
        "leto_store_pending_commit_seconds",
        "How long the oldest unfinished commit has taken.",
        store.pendingCommitMs() / 1e3);
    single(
        "leto_paging_reads_total", "Reads of messages that were not in memory.", store.pageReads());
    single(
        "leto_paging_messages_total",
        "Messages that those reads brought.",
        store.pagedInMessages());
    histogram(
        "leto_store_commit_seconds",
        "From handing a commit over until it is durable.",
        store.commitMicros(),
        1e6);
    histogram(
        "leto_store_commit_changes",
        "The changes in one of the engine's commits. A store syncs a group of those at once.",
        store.commitChanges(),
        1);
    store
        .readings()
        .forEach((name, value) -> single("leto_store_" + name, "Measured by the store.", value));
  }

  private void writeQueues() {
    Function<QueueView, String> label = queue -> "{queue=\"" + escaped(queue.name()) + "\"}";
    // No value is better than a false one.
    new Series<>(queues.stream().filter(QueueView::counted).toList(), label)
        .add(
            "leto_queue_depth",
            "Messages in the queue, delivering and scheduled ones included.",
            QueueView::depth)
        .add("leto_queue_bytes", "Their size.", QueueView::bytes);
    new Series<>(queues, label)
        .add("leto_queue_delivering", "Messages that are with a consumer.", QueueView::delivering)
        .add(
            "leto_queue_oldest_age_seconds",
            "The age of the oldest message that waits or is not yet settled.",
            queue -> queue.oldestAgeMs() / 1000)
        .add("leto_queue_consumers", "Consumers, without browsers.", QueueView::consumers)
        .add("leto_queue_sent_total", "Messages that entered.", QueueView::sent)
        .add(
            "leto_queue_acknowledged_total",
            "Messages that were consumed.",
            QueueView::acknowledged)
        .add("leto_queue_expired_total", "Messages that expired.", QueueView::expired)
        .add(
            "leto_queue_dead_lettered_total",
            "Messages that were given up on.",
            QueueView::deadLettered);
  }

  private void writeOtherBrokers() {
    Function<MemberView, String> member =
        view -> "{member=\"%s\",name=\"%s\"}".formatted(view.id(), escaped(view.name()));
    new Series<>(members, member)
        .add(
            "leto_member_reachable",
            "1 if messages get to this member of the cluster.",
            view -> view.state() == MemberView.State.REACHABLE ? 1 : 0)
        .add("leto_member_backlog", "Messages that wait here for it.", MemberView::backlog);
    Function<LinkView, String> link =
        view ->
            "{kind=\"%s\",link=\"%s\"}"
                .formatted(
                    view.kind().name().toLowerCase(Locale.ROOT),
                    escaped(view.name().isEmpty() ? view.url() : view.name()));
    new Series<>(links, link)
        .add(
            "leto_link_connected",
            "1 while this bridge, or link to a member, works.",
            view -> view.connected() ? 1 : 0)
        .add("leto_link_backlog", "Messages that wait here to cross it.", LinkView::backlog)
        .add("leto_link_forwarded_total", "Messages that have crossed it.", LinkView::forwarded);
  }

  /** Writes families that have a line for each of the same views. */
  private final class Series<T> {
    private final List<T> views;
    private final List<String> labels;

    Series(List<T> views, Function<T, String> label) {
      this.views = views;
      this.labels = views.stream().map(view -> label.apply(view) + " ").toList();
    }

    Series<T> add(String name, String help, ToLongFunction<T> value) {
      family(name, help, typeOf(name));
      for (int i = 0; i < views.size(); i++)
        text.append(name)
            .append(labels.get(i))
            .append(value.applyAsLong(views.get(i)))
            .append('\n');
      return this;
    }
  }

  private void single(String name, String help, Number value) {
    family(name, help, typeOf(name));
    line(name, value);
  }

  private void histogram(String name, String help, Distribution values, double perUnit) {
    family(name, help, "histogram");
    values
        .countsUpTo()
        .forEach((bound, count) -> line(name + "_bucket{le=\"" + (bound / perUnit) + "\"}", count));
    line(name + "_bucket{le=\"+Inf\"}", values.count());
    line(name + "_count", values.count());
    line(name + "_sum", values.sum() / perUnit);
  }

  private void family(String name, String help, String type) {
    text.append("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n".formatted(name, help, type));
  }

  private void line(String series, Number value) {
    text.append(series).append(' ').append(value).append('\n');
  }

  private static String typeOf(String name) {
    return name.endsWith("_total") ? "counter" : "gauge";
  }

  private static String escaped(String label) {
    return label.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
  }
}
