package io.letomq.core.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.message.Message;
import io.letomq.core.selector.MessageFields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers the places that one message goes to, so that it crosses each link once. */
final class Shipment {
  /** Keeps an itinerary under 64 KiB. Past this many queues, a link carries another copy. */
  private static final int KEYS_PER_COPY = 4096;

  final MessageFields fields;

  /** The queues of this member that are to have it. */
  final List<Queue> here = new ArrayList<>(0);

  /**
   * A queue that cannot have it, which calls for a dead letter.
   *
   * @param copyFor the queue's key if it was to get a copy, and null if the message itself
   */
  record Miss(@Nullable Long copyFor, String reason) {}

  final List<Miss> misses = new ArrayList<>(0);

  private final Links links;
  private final int failures;
  private final Map<Peer, Load> loads = new LinkedHashMap<>(4);
  private boolean sent;

  private static final class Load {
    final Map<Itinerary.Leg, List<Long>> legs = new LinkedHashMap<>(4);
    int keys;
  }

  Shipment(Links links, MessageFields fields, int failures) {
    this.links = links;
    this.fields = fields;
    this.failures = failures;
  }

  /** The leg's member is this peer, and a way to it is known. */
  void add(Peer to, Itinerary.Leg leg, long key) {
    Peer neighbour = requireNonNull(to.firstHop);
    Load load = loads.computeIfAbsent(neighbour, first -> new Load());
    load.legs.computeIfAbsent(leg, first -> new ArrayList<>(1)).add(key);
    load.keys++;
    if (load.keys == KEYS_PER_COPY) send(neighbour, requireNonNull(loads.remove(neighbour)));
  }

  void miss(Itinerary.Leg leg, long key, String reason) {
    misses.add(new Miss(leg.original() ? null : key, reason));
  }

  /** It has gone to a queue that stands in for one that is gone. */
  void markRescued() {
    sent = true;
  }

  /** The neighbours that it is about to be sent to. */
  Set<Peer> neighbours() {
    return loads.keySet();
  }

  /** Puts it into its links and local queues, in the current commit. False if there are none. */
  boolean send() {
    loads.forEach(this::send);
    if (!here.isEmpty()) links.intake.transfer(fields.message(), here, failures);
    return sent || !here.isEmpty();
  }

  private void send(Peer neighbour, Load load) {
    Message message = fields.message();
    links.send(
        neighbour,
        new Itinerary(message.header().destination(), failures, load.legs).attachTo(message));
    sent = true;
  }
}
