package io.letomq.core.internal.routing;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.PendingReroute;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a place for dead and expired messages. They were confirmed once, so if no queue takes one,
 * a queue is made whatever the settings say.
 */
public final class DeadLetterRouter {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterRouter.class);
  private static final String UNCLAIMED_PREFIX = "unclaimed.";

  /** The settings that say where one kind of message goes. */
  private record Kind(
      Setting<String> address,
      Setting<Boolean> queueForEachOrigin,
      Setting<String> prefix,
      Setting<String> suffix,
      String note) {}

  private static final Kind DEAD =
      new Kind(
          AddressSettings.DEAD_LETTER_ADDRESS,
          AddressSettings.AUTO_CREATE_DEAD_LETTER_RESOURCES,
          AddressSettings.DEAD_LETTER_QUEUE_PREFIX,
          AddressSettings.DEAD_LETTER_QUEUE_SUFFIX,
          Notes.DEAD_LETTER_REASON);
  private static final Kind EXPIRED =
      new Kind(
          AddressSettings.EXPIRY_ADDRESS,
          AddressSettings.AUTO_CREATE_EXPIRY_RESOURCES,
          AddressSettings.EXPIRY_QUEUE_PREFIX,
          AddressSettings.EXPIRY_QUEUE_SUFFIX,
          Notes.ACTUAL_EXPIRY);

  private final Loop loop;
  private final Topology topology;
  private final Notifier notifier;
  private final Router router;
  private boolean diverting;

  DeadLetterRouter(Loop loop, Topology topology, Notifier notifier, Router router) {
    this.loop = loop;
    this.topology = topology;
    this.notifier = notifier;
    this.router = router;
  }

  public PendingReroute deadLetter(Queue from, Message message, String reason) {
    return leaving(DEAD, from, message, reason);
  }

  /** For a copy that missed this queue, which may be on another member, or this divert. */
  public void deadLetter(String address, @Nullable String queue, Message message, String reason) {
    new Letter(DEAD, settingsOf(address), address, queue, message, reason).route();
  }

  /** For a message that never reached a queue. */
  public void deadLetter(Message message, String reason) {
    deadLetter(addressOf(message), null, message, reason);
  }

  public PendingReroute expired(Queue from, Message message) {
    Letter letter = leaving(EXPIRED, from, message, loop.nowMs());
    // Telling of a notification's end would make another, for ever.
    if (!isLink(from) && new MessageFields(message).property(Notifier.TYPE) == null)
      letter.expiredIn = from;
    return letter;
  }

  private Letter leaving(Kind kind, Queue from, Message message, Object why) {
    if (isLink(from))
      return new Letter(
          kind, settingsOf(addressOf(message)), addressOf(message), null, message, why);
    return new Letter(
        kind,
        from.policy().addressSettings(),
        from.definition().address(),
        from.name(),
        message,
        why);
  }

  /** What ends on its way to another member is treated as its own address says. */
  private static boolean isLink(Queue queue) {
    return queue.definition().address().equals(Cluster.ADDRESS);
  }

  private static String addressOf(Message message) {
    return QualifiedName.parse(message.header().address()).address();
  }

  private Settings settingsOf(String address) {
    return topology.rules().policyOf(address).settings();
  }

  /** One dead or expired message. */
  private final class Letter implements PendingReroute {
    final Kind kind;
    final Settings settings;
    final String origin;
    final Message before;
    final Object why;

    /** Null if its origin has no address for it. */
    final @Nullable Message retired;

    @Nullable Queue expiredIn;
    Router.@Nullable Transformation begun;

    Letter(
        Kind kind,
        Settings settings,
        String origin,
        @Nullable String queue,
        Message before,
        Object why) {
      this.kind = kind;
      this.settings = settings;
      this.origin = origin;
      this.before = before;
      this.why = why;
      String target = settings.get(kind.address());
      retired =
          target.isEmpty()
              ? null
              : OriginNotes.retired(
                  OriginNotes.moved(
                      before,
                      origin,
                      queue,
                      Destination.of(target, null),
                      topology.rules().wildcards()),
                  kind.note(),
                  why);
    }

    @Override
    public boolean needsTransformer() {
      return retired != null && router.needsTransformer(retired);
    }

    @Override
    public CompletableFuture<?> transform() {
      begun = retired == null ? null : router.beginTransforming(retired);
      return begun == null ? CompletableFuture.allOf() : begun.done();
    }

    @Override
    public void route() {
      Queue from = expiredIn;
      if (from != null)
        notifier.tell(Notifier.Type.MESSAGE_EXPIRED, details -> Notifier.describe(from, details));
      if (retired != null) retire(this, retired);
      else if (kind.equals(DEAD))
        LOG.warn(
            "Dropped a dead letter of '{}', which has no dead-letter-address: {}", origin, why);
    }
  }

  private void retire(Letter letter, Message message) {
    Kind kind = letter.kind;
    Settings settings = letter.settings;
    String origin = letter.origin;
    Address address = topology.address(message.header().address());
    MessageFields fields = new MessageFields(message);
    if (address.isDropping() || isDivertedAway(message, letter.begun)) return;
    boolean ownQueue = settings.get(kind.queueForEachOrigin());
    if (ownQueue)
      createQueueOfOrigin(
          address, origin, settings.get(kind.prefix()) + origin + settings.get(kind.suffix()));
    List<Queue> queues = new ArrayList<>();
    // A copy in the common queue as well would be retried twice.
    address.collect(ownQueue ? RoutingType.MULTICAST : null, fields, "", queues);
    if (queues.isEmpty()) address.collect(RoutingType.ANYCAST, fields, "", queues);
    if (queues.isEmpty()) queues.add(lastResort(address));
    // A copy that dies in a subscriber's queue must not be shown to the subscribers again.
    Map<String, Object> notes = letter.before.header().notes();
    if (!notes.containsKey(Notes.DEAD_LETTER_REASON) && !notes.containsKey(Notes.ACTUAL_EXPIRY))
      addListeners(address, fields, queues);
    router.place(message, queues, 0);
  }

  /** They get a copy if they have room, since there is no sender to hold back. */
  private void addListeners(Address address, MessageFields fields, List<Queue> queues) {
    for (Address pattern : topology.wildcardsMatching(address)) {
      if (!pattern.isAtLimit()) pattern.collect(null, fields, "", queues);
    }
    Queue history = address.history();
    if (history != null) queues.add(history);
  }

  /**
   * A divert whose target is missing makes a dead letter, which must not come round again for ever.
   */
  private boolean isDivertedAway(Message message, Router.@Nullable Transformation begun) {
    if (diverting) return false;
    diverting = true;
    boolean taken = router.divert(message, begun);
    diverting = false;
    return taken;
  }

  private void createQueueOfOrigin(Address address, String origin, String name) {
    if (topology.queue(name) != null) return;
    try {
      create(
          address,
          Names.check(name),
          RoutingType.MULTICAST,
          Notes.ORIG_ADDRESS + " = '" + origin.replace("'", "''") + "'");
    } catch (BrokerException unusable) {
      LOG.warn(
          "Cannot make a queue on '{}' for the messages of one address: {}",
          address.name(),
          unusable.getMessage());
    }
  }

  private Queue lastResort(Address address) {
    if (topology.queue(address.name()) == null)
      return create(address, address.name(), RoutingType.ANYCAST, null);
    // The queue of that name turned the message down. This one's filter keeps all others out.
    String name = UNCLAIMED_PREFIX + Digests.of(address.name());
    Queue existing = topology.queue(name);
    return existing != null ? existing : create(address, name, RoutingType.MULTICAST, "FALSE");
  }

  private Queue create(Address address, String name, RoutingType type, @Nullable String filter) {
    topology.define(address.name(), Set.of(type), Origin.ON_DEMAND);
    return topology.create(
        address,
        new QueueSpec(name, address.name(), type, filter, Lifetime.DURABLE, true, Settings.NONE),
        Origin.ON_DEMAND,
        null);
  }
}
