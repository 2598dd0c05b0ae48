package io.letomq.core.internal.admin;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.cluster.ClusterService;
import io.letomq.core.internal.connection.ClientConnection;
import io.letomq.core.internal.connection.ClientConsumer;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.internal.transaction.PreparedBranches;
import io.letomq.core.management.AddressView;
import io.letomq.core.management.CloseCount;
import io.letomq.core.management.ConnectionView;
import io.letomq.core.management.ConsumerView;
import io.letomq.core.management.DivertView;
import io.letomq.core.management.ForgottenMemberView;
import io.letomq.core.management.MemberView;
import io.letomq.core.management.PreparedView;
import io.letomq.core.management.QueueView;
import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An operator's changes that take one step. Each refuses before it touches anything. */
record AdminChanges(
    Topology topology,
    Destinations destinations,
    DivertTable diverts,
    DuplicateIds duplicateIds,
    Intake intake,
    Connections connections,
    PreparedBranches prepared,
    AdminViews views) {

  QueueView createQueue(QueueSpec spec) {
    if (spec.lifetime() != Lifetime.DURABLE && spec.lifetime() != Lifetime.PROCESS)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "Only a client can make a queue that ends with it.");

    checkSettings(spec.settings());
    return views.of(destinations.createQueue(Actor.broker(), spec));
  }

  QueueView updateQueue(Queue queue, Settings changed) {
    QueueDefinition old = queue.definition();
    if (old.origin() == Origin.CONFIGURED)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "Queue '%s' is declared in broker.yaml. Change it there.".formatted(old.name()));
    checkSettings(changed);
    Settings settings = old.settings().overriddenBy(changed);
    topology.checkQueueSettings(settings, queue.lifetime());
    topology.update(queue, old.withSettings(settings));
    return views.of(queue);
  }

  QueueView deleteQueue(Queue queue, boolean force, long maxMessages, String user) {
    QueueView last = views.of(queue);
    if (!force && last.consumers() > 0)
      throw new BrokerException(
          Reason.QUEUE_IN_USE,
          "Queue '%s' has consumers. Close them first, or force it.".formatted(queue.name()));
    checkAtMost(List.of(queue), maxMessages);
    destinations.delete(queue, user);
    return last;
  }

  /** For an MQTT session that ends. As when it expires, a queue that has a consumer stays. */
  boolean deleteQueues(List<String> names, long maxMessages, String user) {
    List<Queue> queues = names.stream().map(topology::queue).filter(Objects::nonNull).toList();
    checkAtMost(queues, maxMessages);
    queues.stream()
        .filter(queue -> queue.dispatcher().consumerCount() == 0)
        .forEach(queue -> destinations.delete(queue, user));
    return true;
  }

  QueueView setPaused(Queue queue, boolean paused) {
    QueueDefinition old = queue.definition();
    topology.update(queue, old.withSettings(old.settings().with(QueueSettings.PAUSED, paused)));
    return views.of(queue);
  }

  AddressView createAddress(String name, Set<RoutingType> routingTypes) {
    if (QualifiedName.parse(name).queue() != null) throw reserved(name);
    destinations.createAddress(Actor.broker(), name, routingTypes, false);
    return AdminViews.of(topology.address(name));
  }

  AddressView deleteAddress(String name, long maxQueues, long maxMessages, String user) {
    Address address = views.existingAddress(name);
    AddressView last = AdminViews.of(address);
    if (Topology.isBuiltIn(name)) throw reserved(name);
    if (address.queues().size() > maxQueues)
      throw new BrokerException(
          Reason.QUEUE_IN_USE,
          maxQueues == 0
              ? "Address '%s' has queues. Delete them first, or force it.".formatted(name)
              : "Nothing was changed: the number of queues has grown from %d to %d. Count again."
                  .formatted(maxQueues, address.queues().size()));
    checkAtMost(address.queues(), maxMessages);
    checkRead(duplicateIds.isLoaded());
    List.copyOf(address.queues()).forEach(queue -> destinations.delete(queue, user));
    topology.delete(address);
    duplicateIds.forget(name);
    return last;
  }

  CompletableFuture<AddressView> send(Message message, String user) {
    String name = QualifiedName.parse(message.header().address()).address();

    checkSize(message);

    checkNamedQueueTakes(message);
    return intake
        .sendForOperator(user, message)
        .thenApply(routed -> AdminViews.of(topology.address(name)));
  }

  ConnectionView closeConnection(String id, CloseCount most) {
    ClientConnection connection = connection(id);
    checkAtMost(connection.countDisconnect(), most);
    ConnectionView last = AdminViews.of(connection);
    connection.disconnect(
        new BrokerException(Reason.CLOSED_BY_OPERATOR, "An operator closed this connection."));
    return last;
  }

  ConsumerView closeConsumer(String id, CloseCount most) {
    ClientConsumer consumer = consumer(id);
    checkAtMost(consumer.countForcedClose(), most);
    ConsumerView last = AdminViews.of(consumer);
    consumer.forceClose(
        new BrokerException(Reason.CLOSED_BY_OPERATOR, "An operator closed this consumer."));
    return last;
  }

  ClientConnection connection(String id) {
    return open("connection", id, connections.all().stream().filter(each -> each.id().equals(id)));
  }

  ClientConsumer consumer(String id) {
    return open("consumer", id, connections.consumers().filter(each -> each.id.equals(id)));
  }

  private static <T> T open(String kind, String id, Stream<T> found) {
    String missing = "There is no %s '%s'. It may have closed already.".formatted(kind, id);
    return found.findAny().orElseThrow(() -> notFound(missing));
  }

  DivertView createDivert(BrokerConfig.Divert divert) {
    diverts.add(divert);
    return views.of(divert, true);
  }

  DivertView deleteDivert(String name) {
    return views.of(diverts.remove(name), true);
  }

  static CompletableFuture<ForgottenMemberView> forgetMember(
      ClusterService cluster, String idOrName, long maxMessages) {
    for (MemberView member : cluster.views()) {
      if (member.id().equalsIgnoreCase(idOrName) || member.name().equals(idOrName))
        checkAtMost(member.backlog(), maxMessages);
    }
    return cluster.forget(idOrName);
  }

  CompletableFuture<Boolean> readyToCommit(String xid) {
    return prepared.transformed(BranchId.parse(preparedBranch(xid).xid()));
  }

  PreparedView resolve(String xid, boolean commit, String user) {
    PreparedView branch = preparedBranch(xid);
    BranchId id = BranchId.parse(branch.xid());
    checkRead(!commit || prepared.blockReason(id) == BlockReason.NONE);
    prepared.resolveByHand(id, commit, user);
    return branch;
  }

  private PreparedView preparedBranch(String xid) {
    return views.preparedTransactions().stream()
        .filter(listed -> listed.xid().equalsIgnoreCase(xid))
        .findAny()
        .orElseThrow(
            () -> notFound("No transaction '%s' is prepared. List those that are.".formatted(xid)));
  }

  private static void checkAtMost(CloseCount count, CloseCount most) {
    checkAtMost(count.lost(), most.lost());
    checkAtMost(count.deadLettered(), most.deadLettered());
    checkAtMost(count.returned(), most.returned());
  }

  static void checkSize(Message message) {
    if (message.largeBody() != null || message.size() > Message.MAX_INLINE_BYTES)
      throw new BrokerException(
          Reason.MESSAGE_TOO_LARGE,
          "An operator's message may have 1 MiB. Send this one from a client.");
  }

  private static void checkAtMost(Collection<Queue> queues, long maxMessages) {
    checkRead(
        maxMessages == Long.MAX_VALUE
            || queues.stream().allMatch(queue -> queue.counters().isComplete()));
    checkAtMost(queues.stream().mapToLong(queue -> queue.counters().count()).sum(), maxMessages);
  }

  private static void checkAtMost(long messages, long maxMessages) {
    if (messages > maxMessages)
      throw new BrokerException(
          Reason.QUEUE_IN_USE,
          "Nothing was changed: the number of messages has grown from %d to %d. Count again."
              .formatted(maxMessages, messages));
  }

  static BrokerException notFound(String text) {
    return new BrokerException(Reason.NOT_FOUND, text);
  }

  private static void checkSettings(Settings settings) {
    List<Setting<?>> known = Catalogue.of(QueueSettings.class);
    List<String> names = known.stream().map(Setting::name).toList();
    for (String name : settings.texts().keySet()) {
      if (!names.contains(name))
        throw new BrokerException(
            Reason.INVALID_ARGUMENT,
            "A queue has no setting '%s'. Choose from: %s."
                .formatted(name, String.join(", ", names)));
    }
    try {
      known.forEach(settings::get);
    } catch (IllegalArgumentException invalid) {
      throw new BrokerException(Reason.INVALID_ARGUMENT, String.valueOf(invalid.getMessage()));
    }
  }

  /** Routing drops such a message in silence, and the operator would take it for sent. */
  private void checkNamedQueueTakes(Message message) {
    QualifiedName to = QualifiedName.parse(message.header().address());
    Address address = topology.address(to.address());
    for (Queue queue : address.queues()) {
      if (!queue.name().equals(to.queue())) continue;
      if (address.isDropping())
        throw new BrokerException(
            Reason.ADDRESS_FULL,
            "Nothing was sent: '%s' is full, and drops messages. Make room."
                .formatted(to.address()));
      if (!queue.admits(new MessageFields(message), ""))
        throw new BrokerException(
            Reason.INVALID_ARGUMENT,
            queue.isOpenToSenders()
                ? "Nothing was sent: queue '%s' takes only messages where %s."
                    .formatted(queue.name(), queue.definition().filter())
                : "Nothing was sent: queue '%s' is disabled, or keeps nothing without a consumer."
                    .formatted(queue.name()));
    }
  }

  private static void checkRead(boolean read) {
    if (!read)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED, "The broker is still reading its store. Try again shortly.");
  }

  private static BrokerException reserved(String name) {
    return new BrokerException(
        Reason.INVALID_NAME,
        "'%s' holds '::' or belongs to the broker. Choose another address.".formatted(name));
  }
}
