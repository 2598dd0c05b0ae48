package io.letomq.coreprotocol.internal.destination;

import io.letomq.core.message.Destination;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.AddressInfo;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Session;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.coreprotocol.internal.request.QueueRequest;
import io.letomq.coreprotocol.internal.session.ClientAddress;
import io.letomq.coreprotocol.internal.session.ClientNames;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.Version;
import io.netty.buffer.ByteBuf;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Questions about addresses and queues, and requests to make and delete them. Artemis's clients
 * make what is missing themselves. HornetQ's cannot, so they are told that whatever the broker
 * would make on demand is there.
 */
public final class DestinationRequests {

  /** The filter of the queue that stands for a temporary topic. */
  private static final String TEMPORARY_TOPIC_FILTER = "_AMQX=-1";

  private static final String SHARED_NON_DURABLE_PREFIX = "nonDurable.";

  private final SessionContext context;
  private final SessionChannel channel;
  private final Session session;
  private final Version version;
  private @Nullable ClientAddress lastAskedAddress;

  public DestinationRequests(SessionContext context) {
    this.context = context;
    this.channel = context.channel();
    this.session = context.session();
    this.version = context.version();
  }

  public void describeQueue(String askedName) {
    Destination asked = context.destination(askedName);
    CompletableFuture<Optional<QueueInfo>> found =
        session.queryQueue(asked.name()).exceptionally(refused -> Optional.empty());
    RoutingType type = asked.routingType();
    channel.answer(
        session.queryAddress(asked.name()),
        version.queueInfoPacket(),
        (out, address) -> {
          QueueInfo queue =
              found
                  .getNow(Optional.empty())
                  .filter(info -> type == null || type == info.definition().routingType())
                  .orElse(null);
          ClientNames names = context.connection().names();
          if (queue != null) names.learn(asked.name(), queue.lifetime() == Lifetime.CONNECTION);
          else if (type == RoutingType.ANYCAST && isMadeOnDemand(asked, address))
            queue = emptyQueue(asked.name());
          QueryReplies.writeQueue(
              out, version, askedName, lastAskedAddress, queue, address.settings());
        });
  }

  public void describeAddress(String askedName) {
    ClientAddress asked = context.clientAddress(askedName);
    channel.answer(
        session.queryAddress(asked.destination().name()),
        version.addressInfoPacket(),
        (out, address) -> {
          lastAskedAddress = asked;
          QueryReplies.writeAddress(out, version, asSeenWith(asked, address));
        });
  }

  public void createAddress(ByteBuf in) {
    String name = QualifiedName.parse(context.destination(CoreTypes.readName(in)).name()).address();
    Set<RoutingType> types = EnumSet.noneOf(RoutingType.class);
    for (int left = CoreTypes.readLength(in); left > 0; left--) {
      RoutingType type = CoreTypes.routingType(in.readByte());
      if (type != null) types.add(type);
    }
    boolean wantsReply = in.readBoolean();
    channel.answer(wantsReply, session.createAddress(name, types, in.readBoolean()));
  }

  public void createQueue(QueueRequest request) {
    QueueSpec spec;
    try {
      spec = specify(request);
    } catch (IllegalArgumentException invalid) {
      CoreRefusal refusal =
          new CoreRefusal(CoreRefusal.INVALID_QUEUE_SETTINGS, String.valueOf(invalid.getMessage()));
      channel.answer(request.wantsReply(), context.refuseInTurn(refusal));
      return;
    }
    CompletableFuture<Void> work;
    if (request.shared()) work = create(spec).exceptionallyCompose(failure -> join(spec, failure));
    else if (request.wantsReply()) work = create(spec);
    else work = remake(spec);
    channel.answer(request.wantsReply(), work);
    context.holdUntil(work);
  }

  public void deleteQueue(String askedName) {
    String name = QualifiedName.parse(context.destination(askedName).name()).queueOrAddress();
    channel.answer(
        true, session.deleteQueue(name).thenRun(() -> context.login().deletedQueue(name)));
  }

  private QueueSpec specify(QueueRequest request) {
    Destination address = context.destination(request.address());
    String name = QualifiedName.parse(context.destination(request.name()).name()).queueOrAddress();
    RoutingType type =
        request.routingType() != null ? request.routingType() : address.routingType();
    if (type == null
        && (version.isLegacy()
            || request.shared()
            || TEMPORARY_TOPIC_FILTER.equals(request.filter()))) {
      type = RoutingType.MULTICAST;
    }
    Settings settings = Settings.NONE;
    for (Map.Entry<Setting<?>, Object> stated : request.settings().entrySet())
      settings = settings.with(stated.getKey(), stated.getValue());
    return new QueueSpec(
        name,
        QualifiedName.parse(address.name()).address(),
        type,
        request.filter(),
        lifetime(request),
        request.onDemand(),
        settings);
  }

  private static Lifetime lifetime(QueueRequest request) {
    if (request.temporary()) return Lifetime.CONNECTION;
    if (request.durable()) return Lifetime.DURABLE;
    // After a failover a shared subscription comes back as a plain queue, known only by its name.
    boolean shared =
        request.shared()
            || (!request.wantsReply() && request.name().startsWith(SHARED_NON_DURABLE_PREFIX));
    return shared ? Lifetime.CONSUMERS : Lifetime.PROCESS;
  }

  private CompletableFuture<Void> create(QueueSpec spec) {
    CompletableFuture<Void> made = session.createQueue(spec);
    return spec.lifetime() == Lifetime.CONNECTION
        ? made.thenRun(() -> context.login().madeTemporaryQueue(spec.name()))
        : made;
  }

  /** A shared subscription that exists will do, if it is the one that was asked for. */
  private CompletableFuture<Void> join(QueueSpec spec, Throwable failure) {
    if (CoreRefusal.of(failure).code() != CoreRefusal.QUEUE_EXISTS)
      return CompletableFuture.failedFuture(failure);
    return session
        .queryQueue(spec.name())
        .thenCompose(
            found -> {
              if (found.isEmpty()) return create(spec);
              QueueDefinition existing = found.get().definition();
              if (existing.address().equals(spec.address())
                  && Objects.equals(existing.filter(), spec.filter())) {
                return CompletableFuture.allOf();
              }
              throw new CoreRefusal(
                  CoreRefusal.SUBSCRIPTION_DIFFERS,
                  "The subscription '%s' exists with another topic or selector. Use those, or unsubscribe first."
                      .formatted(spec.name()));
            });
  }

  /** A client that has reconnected asks again for each queue that may not have lasted. */
  private CompletableFuture<Void> remake(QueueSpec spec) {
    return context
        .login()
        .displaceOwnerOf(spec.name())
        .handleAsync((done, failure) -> spec, context.loop())
        .thenCompose(this::create)
        .exceptionallyCompose(
            failure ->
                CoreRefusal.of(failure).code() == CoreRefusal.QUEUE_EXISTS
                    ? CompletableFuture.allOf()
                    : CompletableFuture.failedFuture(failure));
  }

  /** The address as a client sees it whose name for it may have a prefix. */
  private AddressInfo asSeenWith(ClientAddress clientAddress, AddressInfo address) {
    Destination asked = clientAddress.destination();
    RoutingType type = asked.routingType();
    if (type == null) return address;
    boolean exists = address.routingTypes().contains(type) || isMadeOnDemand(asked, address);
    List<String> queues =
        address.queues().stream()
            .map(queue -> queue.equals(asked.name()) ? clientAddress.clientName() : queue)
            .toList();
    return new AddressInfo(
        address.name(),
        exists,
        address.routingTypes(),
        address.consumedAs(),
        queues,
        address.settings());
  }

  private boolean isMadeOnDemand(Destination asked, AddressInfo address) {
    Settings settings = address.settings();
    boolean addressWillDo =
        address.exists()
            ? address.routingTypes().contains(asked.routingType())
            : settings.get(AddressSettings.AUTO_CREATE_ADDRESSES);
    return version.isLegacy()
        && !asked.temporary()
        && addressWillDo
        && (asked.routingType() == RoutingType.MULTICAST
            || settings.get(AddressSettings.AUTO_CREATE_QUEUES));
  }

  private static QueueInfo emptyQueue(String name) {
    QueueDefinition definition =
        new QueueDefinition(
            0, name, name, RoutingType.ANYCAST, null, Origin.ON_DEMAND, null, Settings.NONE);
    return new QueueInfo(definition, Lifetime.DURABLE, 0, 0);
  }
}
