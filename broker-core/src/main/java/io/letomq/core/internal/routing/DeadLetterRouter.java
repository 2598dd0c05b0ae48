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
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
  private record LetterKind(
      Setting<String> address,
      Setting<Boolean> queueForEachOrigin,
      Setting<String> prefix,
      Setting<String> suffix,
      String note) {}

  private static final LetterKind DEAD =
      new LetterKind(
          AddressSettings.DEAD_LETTER_ADDRESS,
          AddressSettings.AUTO_CREATE_DEAD_LETTER_RESOURCES,
          AddressSettings.DEAD_LETTER_QUEUE_PREFIX,
          AddressSettings.DEAD_LETTER_QUEUE_SUFFIX,
          Notes.DEAD_LETTER_REASON);
  private static final LetterKind EXPIRED =
      new LetterKind(
          AddressSettings.EXPIRY_ADDRESS,
          AddressSettings.AUTO_CREATE_EXPIRY_RESOURCES,
          AddressSettings.EXPIRY_QUEUE_PREFIX,
          AddressSettings.EXPIRY_QUEUE_SUFFIX,
          Notes.ACTUAL_EXPIRY);

  /**
   * One dead or expired message.
   *
   * @param origin the address that it leaves, whose settings these are
   */
  private record Letter(
      LetterKind kind,
      Settings settings,
      String origin,
      @Nullable String queue,
      Message message,
      Object why) {}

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
    return way(leaving(DEAD, from, message, reason), null);
  }

  /** For a copy that missed this queue, which may be on another member, or this divert. */
  public void deadLetter(String address, @Nullable String queue, Message message, String reason) {
    way(new Letter(DEAD, settingsOf(address), address, queue, message, reason), null).route();
  }

  /** For a message that never reached a queue. */
  public void deadLetter(Message message, String reason) {
    deadLetter(addressOf(message), null, message, reason);
  }

  public PendingReroute expired(Queue from, Message message) {
    // Telling of a notification's end would make another, for ever.
    boolean tell = !isLink(from) && new MessageFields(message).property(Notifier.TYPE) == null;
    return way(leaving(EXPIRED, from, message, loop.nowMs()), tell ? from : null);
  }

  private Letter leaving(LetterKind kind, Queue from, Message message, Object why) {
    String origin = isLink(from) ? addressOf(message) : from.definition().address();
    return isLink(from)
        ? new Letter(kind, settingsOf(origin), origin, null, message, why)
        : new Letter(kind, from.policy().addressSettings(), origin, from.name(), message, why);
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

  /**
   * @param expiredIn the queue that a notification is to name, if there is to be one
   */
  private PendingReroute way(Letter letter, @Nullable Queue expiredIn) {
    Message retired = readdressed(letter);
    return router.reroute(
        retired,
        begun -> {
          if (expiredIn != null)
            notifier.tell(
                Notifier.Type.MESSAGE_EXPIRED, details -> Notifier.describe(expiredIn, details));
          if (retired != null) retire(letter, retired, begun);
          else if (letter.kind.equals(DEAD))
            LOG.warn(
                "Dropped a dead letter of '{}', which has no dead-letter-address: {}",
                letter.origin,
                letter.why);
        });
  }

  /** Null if its origin has no address for it. */
  private @Nullable Message readdressed(Letter letter) {
    String target = letter.settings.get(letter.kind.address());
    if (target.isEmpty()) return null;
    Destination to = Destination.of(target, null);
    Message moved =
        OriginNotes.moved(
            letter.message, letter.origin, letter.queue, to, topology.rules().wildcards());
    return OriginNotes.retired(moved, letter.kind.note(), letter.why);
  }

  private void retire(Letter letter, Message message, Router.@Nullable Transformation begun) {
    LetterKind kind = letter.kind;
    Settings settings = letter.settings;
    String origin = letter.origin;
    Address address = topology.address(message.header().address());
    MessageFields fields = new MessageFields(message);
    if (address.isDropping() || isDivertedAway(message, begun)) return;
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
    Map<String, Object> notes = letter.message.header().notes();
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
    String filter = Notes.ORIG_ADDRESS + " = '" + origin.replace("'", "''") + "'";
    try {
      create(address, Names.check(name), RoutingType.MULTICAST, filter);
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
    return topology.createForBroker(address.name(), name, type, filter, Origin.ON_DEMAND);
  }
}
