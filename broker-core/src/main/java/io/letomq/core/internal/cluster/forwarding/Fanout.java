package io.letomq.core.internal.cluster.forwarding;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.cluster.format.ForwardingHeader;
import io.letomq.core.internal.cluster.format.ForwardingHeader.Recipient;
import io.letomq.core.internal.cluster.linkqueue.LinkQueues;
import io.letomq.core.internal.cluster.state.Peer;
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
final class Fanout {
  /** Keeps a forwarding header under 64 KiB. Past this many queues, a link carries another copy. */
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

  private final LinkQueues links;
  private final int failures;
  private final Map<Peer, LinkCopy> copies = new LinkedHashMap<>(4);
  private boolean sent;

  private static final class LinkCopy {
    final Map<Recipient, List<Long>> recipients = new LinkedHashMap<>(4);
    int keys;
  }

  Fanout(LinkQueues links, MessageFields fields, int failures) {
    this.links = links;
    this.fields = fields;
    this.failures = failures;
  }

  /** The recipient's member is this peer, and a way to it is known. */
  void add(Peer to, Recipient recipient, long key) {
    Peer neighbour = requireNonNull(to.firstHop);
    LinkCopy copy = copies.computeIfAbsent(neighbour, first -> new LinkCopy());
    copy.recipients.computeIfAbsent(recipient, first -> new ArrayList<>(1)).add(key);
    copy.keys++;
    if (copy.keys == KEYS_PER_COPY) send(neighbour, requireNonNull(copies.remove(neighbour)));
  }

  void miss(Recipient recipient, long key, String reason) {
    misses.add(new Miss(recipient.original() ? null : key, reason));
  }

  /** It has gone to a queue that stands in for one that is gone. */
  void markRescued() {
    sent = true;
  }

  /** The neighbours that it is about to be sent to. */
  Set<Peer> neighbours() {
    return copies.keySet();
  }

  /** Puts it into its links and local queues, in the current commit. False if there are none. */
  boolean send() {
    copies.forEach(this::send);
    if (!here.isEmpty()) links.intake.transfer(fields.message(), here, failures);
    return sent || !here.isEmpty();
  }

  private void send(Peer neighbour, LinkCopy copy) {
    Message message = fields.message();
    links.send(
        neighbour,
        new ForwardingHeader(message.header().destination(), failures, copy.recipients)
            .attachTo(message));
    sent = true;
  }
}
