package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.StoreTraffic;
import io.letomq.core.internal.connection.ClientConnection;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueueCounters;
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
import io.letomq.core.management.MessagePage;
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
final class AdminViews {
  private final Broker broker;
  private final QueueContext context;
  private final DivertTable diverts;
  private final FlowControl flow;
  private final Topology topology;
  private final Connections connections;
  private final PreparedBranches prepared;
  private final long liveSinceMs;

  AdminViews(
      Broker broker,
      QueueContext context,
      Topology topology,
      DivertTable diverts,
      FlowControl flow,
      Connections connections,
      PreparedBranches prepared) {
    this.broker = broker;
    this.context = context;
    this.topology = topology;
    this.diverts = diverts;
    this.flow = flow;
    this.connections = connections;
    this.prepared = prepared;
    liveSinceMs = nowMs();
  }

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
        connections.all().size(),
        topology.queues().stream().mapToInt(queue -> queue.dispatcher().consumerCount()).sum(),
        prepared.list().size(),
        sums.depth(),
        sums.sent(),
        sums.acknowledged(),
        deadLetterQueues().map(Queue::name).toList(),
        memory.usedBytes(),
        memory.limitBytes(),
        topology.rules().get(DiskSettings.MAX_DISK_USAGE),
        Stream.of(MemoryUse.values())
            .map(
                use ->
                    new MemoryView(
                        use.key(),
                        memory.usedBytes(use),
                        memory.shareBytes(use),
                        memory.waiting(use)))
            .toList(),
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
    return connections.all().stream().map(AdminViews::of).toList();
  }

  List<ConsumerView> consumers() {
    return connections.all().stream()
        .flatMap(
            connection ->
                connection.subscribers().entrySet().stream()
                    .map(consumer -> of(connection, consumer.getKey(), consumer.getValue())))
        .toList();
  }

  List<HeldMessage> held(Queue queue) {
    List<HeldMessage> held = new ArrayList<>();
    for (ClientConnection connection : connections.all()) {
      connection
          .subscribers()
          .forEach(
              (id, consumer) -> {
                if (consumer.queue() != queue) return;
                ConsumerView holder = of(connection, id, consumer);
                consumer
                    .held()
                    .limit(HeldMessage.MAX_LISTED)
                    .forEach(
                        entry ->
                            held.add(
                                new HeldMessage(
                                    holder,
                                    entry.enqueuedAtMs(),
                                    entry.hasMessage()
                                        ? new MessagePage.Item(entry.message(), entry.failures())
                                        : null)));
              });
    }
    return held.stream()
        .sorted(Comparator.comparingLong(HeldMessage::enqueuedAtMs))
        .limit(HeldMessage.MAX_LISTED)
        .toList();
  }

  List<DivertView> diverts() {
    return Stream.concat(
            diverts.configured().stream().map(divert -> of(divert, false)),
            diverts.stored().stream().map(divert -> of(divert, true)))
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
        stored ? diverts.clashOf(divert.name()) : "",
        diverts.forwardedBy(divert.name()));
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
        connection.subscribers().size());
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

  static ConsumerView of(ClientConnection connection, String id, QueueConsumer subscriber) {
    Selector selector = subscriber.selector();
    return new ConsumerView(
        id,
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
