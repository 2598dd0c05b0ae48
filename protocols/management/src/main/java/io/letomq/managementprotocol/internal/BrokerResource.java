package io.letomq.managementprotocol.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;

import io.letomq.core.management.AddressView;
import io.letomq.core.management.CloseCount;
import io.letomq.core.management.ConnectionView;
import io.letomq.core.management.DivertView;
import io.letomq.core.management.Management;
import io.letomq.core.management.Overview;
import io.letomq.core.management.PreparedView;
import io.letomq.core.management.QueueView;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.Quantities;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.DiskSpace;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The resource {@code broker}. */
record BrokerResource(Management management) implements Resource {
  private static final int MAX_SEPARATOR = 100;
  private static final String VERSION =
      requireNonNullElse(BrokerResource.class.getPackage().getImplementationVersion(), "unknown");

  private static final Attributes<Overview, Object> OF_OVERVIEW =
      new Attributes<Overview, Object>("broker")
          .with("Name", Overview::name)
          .with("NodeID", Overview::nodeId)
          .with("Version", broker -> VERSION)
          .with("Started", broker -> true)
          .with("Active", broker -> true)
          .with("Backup", broker -> false)
          .with("UptimeMillis", broker -> broker.atMs() - broker.liveSinceMs())
          .with("CurrentTimeMillis", Overview::atMs)
          .with("AddressCount", Overview::addresses)
          .with("QueueCount", Overview::queues)
          .with("ConnectionCount", Overview::connections)
          .with("TotalConsumerCount", Overview::consumers)
          .with("TotalMessageCount", Overview::depth)
          .with("TotalMessagesAdded", Overview::sent)
          .with("TotalMessagesAcknowledged", Overview::acknowledged)
          .with("AddressMemoryUsage", Overview::memoryBytes)
          .with(
              "AddressMemoryUsagePercentage",
              broker -> broker.memoryBytes() * 100 / broker.memoryLimitBytes())
          .with(
              "MaxDiskUsage",
              broker -> broker.maxDiskUsagePercent() < 0 ? 100 : broker.maxDiskUsagePercent())
          .with("DiskStoreUsage", broker -> DiskSpace.in(broker.store().readings()).usage())
          .with("GlobalMaxSize", Overview::memoryLimitBytes);
  private static final Attributes<Management, CompletableFuture<?>> LISTINGS =
      new Attributes<Management, CompletableFuture<?>>("broker")
          .with("QueueNames", broker -> each(broker.queues(), QueueView::name))
          .with("AddressNames", broker -> each(broker.addresses(), AddressView::name))
          .with("DivertNames", broker -> each(broker.diverts(), DivertView::name));

  @Override
  public List<String> attributes() {
    return Stream.concat(OF_OVERVIEW.names().stream(), LISTINGS.names().stream()).toList();
  }

  @Override
  public CompletableFuture<?> attribute(String name) {
    return LISTINGS.has(name)
        ? LISTINGS.read(name, management)
        : management.overview().thenApply(overview -> OF_OVERVIEW.read(name, overview));
  }

  @Override
  public CompletableFuture<?> invoke(String operation, Arguments arguments) {
    return switch (operation) {
      case "getQueueNames" ->
          queueNames(QueueOperations.routingType(arguments.expect("s").text(0)));
      case "createQueue" -> QueueOperations.perform(management, arguments);
      case "updateQueue" -> QueueOperations.update(management, arguments);
      case "listQueues" ->
          management.queues().thenApply(queues -> QueueListing.of(queues, arguments.expect("snn")));
      case "listAddresses" -> addressNames(arguments.expect("s").text(0));
      case "getAddressInfo" ->
          management.address(arguments.expect("s").text(0)).thenApply(BrokerResource::describe);
      case "listBindingsForAddress" -> bindings(arguments.expect("s").text(0));
      case "updateAddress" -> updateAddress(arguments.expect("ss"));
      case "listNetworkTopology" ->
          management.overview().thenCombine(management.members(), NetworkTopology::of);
      case "destroyQueue" -> destroyQueue(arguments.expect("s", "sb", "sbb"));
      case "createAddress" -> createAddress(arguments.expect("ss"));
      case "deleteAddress" ->
          Resource.withoutResult(
              management.deleteAddress(arguments.expect("s", "sb").text(0), arguments.flag(1)));
      case "createDivert" -> createDivert(arguments.expect("ssssbss", "ssssbsss"));
      case "destroyDivert" ->
          Resource.withoutResult(management.deleteDivert(arguments.expect("s").text(0)));
      case "listConnectionIDs" -> each(management.connections(), ConnectionView::id);
      case "listRemoteAddresses" -> remoteAddresses(arguments.expect("", "s").text(0));
      case "listConnectionsAsJSON" ->
          each(management.connections(), BrokerResource::describe).thenApply(Resource::json);
      case "closeConnectionWithID" -> close(ConnectionView::id, arguments.expect("s").text(0));
      case "closeConnectionsForUser" -> close(ConnectionView::user, arguments.expect("s").text(0));
      case "listPreparedTransactions" ->
          each(management.preparedTransactions(), BrokerResource::describe);
      case "commitPreparedTransaction" -> resolve(arguments.expect("s").text(0), true);
      case "rollbackPreparedTransaction" -> resolve(arguments.expect("s").text(0), false);
      default -> throw Resource.unknown("broker operation", operation);
    };
  }

  private CompletableFuture<?> queueNames(RoutingType type) {
    return each(where(management.queues(), queue -> queue.routingType() == type), QueueView::name);
  }

  private CompletableFuture<String> addressNames(String separator) {
    if (separator.length() > MAX_SEPARATOR)
      throw new IllegalArgumentException(
          "A separator may have " + MAX_SEPARATOR + " characters. Use a shorter one.");
    return each(management.addresses(), AddressView::name)
        .thenApply(
            names ->
                names.stream().sorted(String.CASE_INSENSITIVE_ORDER).collect(joining(separator)));
  }

  private CompletableFuture<?> remoteAddresses(String part) {
    var addresses = each(management.connections(), ConnectionView::remoteAddress);
    return where(addresses, address -> address.contains(part));
  }

  private CompletableFuture<?> destroyQueue(Arguments arguments) {
    CompletableFuture<QueueView> deleted =
        management.deleteQueue(arguments.text(0), arguments.flag(1));
    if (!arguments.flag(2)) return Resource.withoutResult(deleted);
    // An address that has other queues, or went with this one, is left as it is.
    return deleted.thenCompose(
        queue ->
            management
                .deleteAddress(queue.address(), false)
                .handle((address, kept) -> Optional.empty()));
  }

  private CompletableFuture<?> createAddress(Arguments arguments) {
    return management
        .createAddress(arguments.text(0), routingTypes(arguments.text(1)))
        .thenApply(BrokerResource::describe);
  }

  private CompletableFuture<?> updateAddress(Arguments arguments) {
    Set<RoutingType> wanted = routingTypes(arguments.text(1));
    return management
        .address(arguments.text(0))
        .thenCompose(
            address -> {
              if (wanted.isEmpty()) return completedFuture(describe(address));
              if (!wanted.containsAll(address.routingTypes()))
                throw new IllegalArgumentException(
                    "An address can only gain routing types. Name those that it has too, or delete it and make it again.");
              return createAddress(arguments).thenApply(Object::toString);
            });
  }

  private CompletableFuture<String> bindings(String address) {
    var queues = where(management.queues(), queue -> queue.address().equals(address));
    var diverts = where(management.diverts(), divert -> divert.address().equals(address));
    return each(queues, QueueOperations::describe)
        .thenCombine(
            each(diverts, BrokerResource::describe),
            (some, more) -> Stream.concat(some.stream(), more.stream()).collect(joining(",")));
  }

  private static String describe(DivertView divert) {
    return "Divert [name=%s, forwardingAddress=%s]"
        .formatted(divert.name(), divert.forwardingAddress());
  }

  private static Set<RoutingType> routingTypes(String commaSeparated) {
    return Quantities.names(commaSeparated).stream()
        .map(QueueOperations::routingType)
        .collect(Collectors.toSet());
  }

  private static String describe(AddressView address) {
    return "Address [name=%s, routingTypes={%s}, autoCreated=%s]"
        .formatted(
            address.name(),
            address.routingTypes().stream().map(RoutingType::name).collect(joining(",")),
            AddressResource.isAutoCreated(address));
  }

  /** The second argument is a routing name, which Leto has no use for. */
  private CompletableFuture<?> createDivert(Arguments arguments) {
    if (!arguments.text(6).isEmpty())
      throw new IllegalArgumentException(
          "Only a divert of the configuration can have a transformer. Put it there.");
    String routing = arguments.text(7);
    return Resource.withoutResult(
        management.createDivert(
            new BrokerConfig.Divert(
                arguments.text(0),
                arguments.text(2),
                arguments.text(3),
                arguments.text(5),
                arguments.flag(4),
                routing.isEmpty()
                    ? DivertRouting.STRIP
                    : Quantities.choice(routing, DivertRouting.class))));
  }

  private CompletableFuture<?> close(Function<ConnectionView, String> field, String value) {
    var chosen = where(management.connections(), open -> field.apply(open).equals(value));
    return each(chosen, open -> management.closeConnection(open.id(), CloseCount.UNLIMITED))
        .thenCompose(
            closing ->
                CompletableFuture.allOf(closing.toArray(CompletableFuture<?>[]::new))
                    .thenApply(unused -> !closing.isEmpty()));
  }

  private CompletableFuture<?> resolve(String id, boolean commit) {
    var prepared = management.preparedTransactions();
    return where(prepared, branch -> id.equals(base64(branch)) || id.equals(branch.xid()))
        .thenCompose(
            named ->
                named.isEmpty()
                    ? completedFuture(false)
                    : management.resolve(named.get(0).xid(), commit).thenApply(unused -> true));
  }

  private static String describe(PreparedView branch) {
    return "%s base64: %s %s"
        .formatted(Instant.ofEpochMilli(branch.preparedAtMs()), base64(branch), branch.xid());
  }

  /** What the client's {@code XidImpl.toBase64String} gives. */
  private static String base64(PreparedView branch) {
    BranchId id = BranchId.parse(branch.xid());
    byte[] parts = HexFormat.of().parseHex(id.qualifier() + id.globalId());
    ByteBuffer bytes = ByteBuffer.allocate(parts.length + Integer.BYTES).put(parts);
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE)
      bytes.put((byte) ((id.formatId() >> shift) % 0xFF));
    return Base64.getUrlEncoder().encodeToString(bytes.array());
  }

  private static Map<String, Object> describe(ConnectionView connection) {
    return Map.of(
        "connectionID", connection.id(),
        "clientAddress", connection.remoteAddress(),
        "creationTime", connection.connectedAtMs(),
        "implementation", connection.protocol(),
        "sessionCount", connection.sessions());
  }

  private static <T> CompletableFuture<List<T>> where(
      CompletableFuture<List<T>> listing, Predicate<T> wanted) {
    return listing.thenApply(items -> items.stream().filter(wanted).toList());
  }

  private static <T, R> CompletableFuture<List<R>> each(
      CompletableFuture<List<T>> listing, Function<T, R> field) {
    return listing.thenApply(items -> items.stream().map(field).toList());
  }
}
