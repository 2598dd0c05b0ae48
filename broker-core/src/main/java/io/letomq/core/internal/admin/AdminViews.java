package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.StoreTraffic;
import io.letomq.core.internal.connection.ClientConnection;
import io.letomq.core.internal.connection.ClientConsumer;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueueCounters;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.internal.transaction.PreparedBranches;
import io.letomq.core.management.AddressView;
import io.letomq.core.management.ConnectionView;
import io.letomq.core.management.ConsumerView;
import io.letomq.core.management.DivertView;
import io.letomq.core.management.GrantView;
import io.letomq.core.management.HeldMessage;
import io.letomq.core.management.MemoryView;
import io.letomq.core.management.MessagePage.QueuedMessage;
import io.letomq.core.management.Overview;
import io.letomq.core.management.PreparedView;
import io.letomq.core.management.QueueView;
import io.letomq.core.management.Sample;
import io.letomq.core.management.StoreView;
import io.letomq.core.security.Permission;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.DiskSettings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Copies what the loop knows into values that any thread may read. */
record AdminViews(
    Broker broker,
    QueueContext context,
    Topology topology,
    DivertTable divertTable,
    FlowControl flow,
    Connections clients,
    PreparedBranches prepared,
    long liveSinceMs) {

  Overview overview() {
    Sample sums = sums();
    MemoryBudget memory = context.budget();
    return new Overview(
        topology.rules().get(BrokerSettings.NAME),
        broker.nodeId().toString(),
        broker.advertisedAddress(),
        sums.atMs(),
        liveSinceMs,
        broker.standbys(),
        topology.addresses().size(),
        topology.queues().size(),
        clients.all().size(),
        topology.queues().stream().mapToInt(queue -> queue.dispatcher().consumerCount()).sum(),
        prepared.list().size(),
        sums.depth(),
        sums.sent(),
        sums.acknowledged(),
        deadLetterQueues().map(Queue::name).toList(),
        memory.usedBytes(),
        memory.limitBytes(),
        topology.rules().get(DiskSettings.MAX_DISK_USAGE),
        Stream.of(MemoryUse.values()).map(use -> of(memory, use)).toList(),
        store());
  }

  Sample sums() {
    long depth = 0;
    long sent = topology.sentToDeletedQueues();
    long acknowledged = topology.acknowledgedInDeletedQueues();
    for (Queue queue : topology.queues()) {
      depth += queue.counters().count();
      sent += queue.counters().sent();
      acknowledged += queue.counters().removed(Outcome.ACKNOWLEDGED);
    }
    return new Sample(nowMs(), depth, sent, acknowledged);
  }

  List<QueueView> queues() {
    long nowMs = nowMs();
    return topology.queues().stream().map(queue -> of(queue, nowMs)).toList();
  }

  List<AddressView> addresses() {
    return topology.addresses().stream().map(AdminViews::of).toList();
  }

  List<ConnectionView> connections() {
    return clients.all().stream().map(AdminViews::of).toList();
  }

  List<ConsumerView> consumers() {
    return clients.consumers().map(AdminViews::of).toList();
  }

  List<HeldMessage> held(Queue queue) {
    List<HeldMessage> held = new ArrayList<>();
    for (ClientConsumer consumer : clients.consumers().toList()) {
      if (consumer.subscriber().queue() != queue) continue;
      ConsumerView holder = of(consumer);
      for (QueueEntry entry : consumer.subscriber().held().limit(HeldMessage.MAX_LISTED).toList()) {
        var item = entry.hasMessage() ? new QueuedMessage(entry.message(), entry.failures()) : null;
        held.add(new HeldMessage(holder, entry.enqueuedAtMs(), item));
      }
    }
    return held.stream()
        .sorted(Comparator.comparingLong(HeldMessage::enqueuedAtMs))
        .limit(HeldMessage.MAX_LISTED)
        .toList();
  }

  List<DivertView> diverts() {
    return Stream.concat(
            divertTable.configured().stream().map(divert -> of(divert, false)),
            divertTable.stored().stream().map(divert -> of(divert, true)))
        .toList();
  }

  DivertView of(BrokerConfig.Divert divert, boolean stored) {
    String filter = divert.filter();
    return new DivertView(
        divert.name(),
        divert.address(),
        divert.forwardingAddress(),
        filter == null || filter.isBlank() ? null : filter,
        divert.exclusive(),
        divert.routingType(),
        stored,
        stored ? divertTable.clashOf(divert.name()) : "",
        divertTable.forwardedBy(divert.name()));
  }

  List<GrantView> grants() {
    List<GrantView> grants = new ArrayList<>();
    for (BrokerConfig.SecurityRule rule : topology.rules().securityRules()) {
      Map<String, List<String>> byRole = new TreeMap<>();
      for (Permission permission : Permission.values()) {
        for (String role : rule.roles().getOrDefault(permission, Set.of()))
          byRole.computeIfAbsent(role, unused -> new ArrayList<>()).add(permission.key());
      }
      byRole.forEach((role, keys) -> grants.add(new GrantView(role, rule.match(), keys)));
    }
    return grants;
  }

  List<PreparedView> preparedTransactions() {
    return prepared.list().stream()
        .map(
            branch ->
                new PreparedView(
                    branch.id().toString(),
                    branch.preparedAtMs(),
                    branch.sends().size(),
                    branch.acks().size()))
        .toList();
  }

  Address existingAddress(String name) {
    Address address = topology.address(name);
    if (address.exists()) return address;
    throw new BrokerException(
        Reason.NO_SUCH_ADDRESS, "There is no address '%s'. Check the name.".formatted(name));
  }

  QueueView of(Queue queue) {
    return of(queue, nowMs());
  }

  static AddressView of(Address address) {
    AddressDefinition definition = address.definition();
    return new AddressView(
        address.name(),
        address.routingTypes().stream().sorted().toList(),
        definition == null ? Origin.ON_DEMAND : definition.origin(),
        address.queues().stream().map(Queue::name).toList(),
        address.queues().stream().mapToLong(queue -> queue.counters().count()).sum(),
        address.queues().stream().mapToLong(queue -> queue.counters().bytes()).sum(),
        address.policy().settings().texts());
  }

  static ConnectionView of(ClientConnection connection) {
    return new ConnectionView(
        connection.id(),
        connection.client().protocol(),
        connection.client().remoteAddress(),
        connection.user().name(),
        connection.clientId(),
        connection.connectedAtMs(),
        connection.sessionCount(),
        (int) connection.consumers().count());
  }

  private static QueueView of(Queue queue, long nowMs) {
    QueueDefinition definition = queue.definition();
    QueueCounters tally = queue.counters();
    return new QueueView(
        definition.name(),
        definition.address(),
        definition.routingType(),
        definition.filter(),
        queue.lifetime(),
        definition.origin(),
        queue.policy().isPaused(),
        tally.count(),
        tally.isComplete(),
        queue.heldCount(),
        tally.scheduled(),
        tally.bytes(),
        queue.oldestAgeMs(nowMs),
        queue.dispatcher().consumerCount(),
        tally.sent(),
        tally.removed(Outcome.ACKNOWLEDGED),
        tally.removed(Outcome.EXPIRED),
        tally.removed(Outcome.DEAD_LETTERED),
        queue.policy().settings().texts());
  }

  static ConsumerView of(ClientConsumer consumer) {
    ClientConnection connection = consumer.connection;
    QueueConsumer subscriber = consumer.subscriber();
    Selector selector = subscriber.selector();
    return new ConsumerView(
        consumer.id,
        subscriber.queue().name(),
        connection.id(),
        connection.client().protocol(),
        connection.client().remoteAddress(),
        connection.user().name(),
        connection.clientId(),
        selector == null ? null : selector.text(),
        subscriber.isBrowser(),
        subscriber.deliveredCount(),
        subscriber.unsettledCount());
  }

  private static MemoryView of(MemoryBudget memory, MemoryUse use) {
    return new MemoryView(
        use.key(), memory.usedBytes(use), memory.shareBytes(use), memory.waiting(use));
  }

  private StoreView store() {
    CommitBatcher log = context.log();
    StoreTraffic traffic = log.traffic();
    return new StoreView(
        flow.isStoreFull(),
        TimeUnit.NANOSECONDS.toMillis(log.oldestPendingNanos()),
        traffic.commitMicros.distribution(),
        traffic.commitChanges.distribution(),
        traffic.pageReads(),
        traffic.pagedInMessages(),
        log.store().readings());
  }

  Stream<Queue> deadLetterQueues() {
    return Stream.concat(
            Stream.of(Settings.NONE),
            topology.rules().config().addressSettings().stream().map(BrokerConfig.Rule::settings))
        .flatMap(
            settings ->
                Stream.of(
                    settings.get(AddressSettings.DEAD_LETTER_ADDRESS),
                    settings.get(AddressSettings.EXPIRY_ADDRESS)))
        .filter(name -> !name.isEmpty())
        .distinct()
        .flatMap(name -> topology.address(name).queues().stream());
  }

  private long nowMs() {
    return context.loop().nowMs();
  }
}
