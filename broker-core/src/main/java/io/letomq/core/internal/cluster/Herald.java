package io.letomq.core.internal.cluster;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.Load;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the neighbours about this member, and passes on what it hears of others. */
final class Herald {
  private static final Logger LOG = LoggerFactory.getLogger(Herald.class);
  private static final long ASK_PERIOD_MS = 10_000;

  /** Every message may start a group, so their owners are told in batches. */
  private static final long GROUPS_DELAY_MS = 100;

  private final Loop loop;
  private final UUID self;
  private final Roster roster;
  private final Directory directory;
  private final Links links;
  private final GroupOwners groups;
  private final Backpressure backpressure;
  private final Bulletins bulletins;
  private final boolean relays;
  private final Supplier<Profile> profile;
  private final Set<Long> changedKeys = new LinkedHashSet<>();
  private final Set<Peer> asked = new HashSet<>();
  private Profile told = Profile.UNKNOWN;
  private boolean pending;
  private long life;
  private long number;

  /**
   * @param relays whether members that are not neighbours need to hear of each other
   */
  Herald(
      Loop loop,
      UUID self,
      Roster roster,
      Directory directory,
      Links links,
      GroupOwners groups,
      Backpressure backpressure,
      boolean relays,
      Supplier<Profile> profile) {
    this.loop = loop;
    this.self = self;
    this.roster = roster;
    this.directory = directory;
    this.links = links;
    this.groups = groups;
    this.backpressure = backpressure;
    this.relays = relays;
    this.profile = profile;
    bulletins = new Bulletins(self, links.intake);
  }

  void begin(long newLife) {
    life = newLife;
  }

  void queueChanged(long key) {
    changedKeys.add(key);
    profileChanged();
  }

  void groupsChanged() {
    loop.schedule(this::profileChanged, GROUPS_DELAY_MS);
  }

  /** All that changes in one turn of the loop is told together. */
  void profileChanged() {
    if (pending) return;
    pending = true;
    loop.execute(this::flush);
  }

  void flush() {
    if (pending) tellAllBut(self);
  }

  private void tellAllBut(UUID spared) {
    pending = false;
    Profile now = profile.get();
    // News of nothing would be answered with more of the same.
    Map<UUID, UUID> groupOwners = groups.takeUntold();
    Map<String, Load> full = backpressure.takeUntold();
    if (changedKeys.isEmpty() && groupOwners.isEmpty() && full.isEmpty() && now.equals(told))
      return;
    told = now;
    List<News.Item> queues = new ArrayList<>();
    List<Long> removed = new ArrayList<>();
    for (long key : changedKeys) {
      SharedQueue shared = directory.withKey(key);
      if (shared == null || shared.local == null) removed.add(key);
      else queues.add(itemOf(shared));
    }
    changedKeys.clear();
    number++;
    bulletins.send(
        new News(self, life, number, false, told, queues, removed, groupOwners, full),
        linksExcept(spared, spared));
  }

  /** Tells everything to a neighbour whose link has come up. */
  void greet(Peer neighbour) {
    tellAllBut(neighbour.id);
    List<Queue> link = List.of(links.to(neighbour));
    List<News.Item> queues = directory.localQueues().stream().map(Herald::itemOf).toList();
    bulletins.send(
        new News(self, life, number, true, told, queues, List.of(), Map.of(), backpressure.all()),
        link);
    for (Peer other : roster.all()) {
      if (relays && other != neighbour && other.isHeard()) bulletins.send(other.wholeState(), link);
    }
  }

  void hear(Message bulletin) {
    Bulletins.Heard heard;
    try {
      heard = bulletins.receive(bulletin);
      if (heard == null) return;
    } catch (MalformedMessageException | BrokerException | IllegalArgumentException unreadable) {
      LOG.error(
          "A member's news cannot be read, so this one may not know all its queues. Run the same version on both: {}",
          unreadable.getMessage());
      return;
    }
    if (heard.from().equals(self)) return;
    Peer neighbour = roster.neighbour(heard.from());
    Queue link = links.to(neighbour);
    News news = heard.news();
    if (news == null) {
      if (neighbour.linked) greet(neighbour);
    } else if (!news.member().equals(self)) {
      if (roster.hasMissedNewsBefore(news)) askAgain(neighbour, link);
      else if (roster.apply(news)) {
        news.groupOwners().forEach(groups::heard);
        if (relays) bulletins.send(news, linksExcept(heard.from(), news.member()));
      }
    }
  }

  /** Links lose nothing, but an operator may have purged one. */
  private void askAgain(Peer neighbour, Queue link) {
    if (!neighbour.linked || !asked.add(neighbour)) return;
    bulletins.askForEverything(link);
    loop.schedule(() -> asked.remove(neighbour), ASK_PERIOD_MS);
  }

  private List<Queue> linksExcept(UUID one, UUID other) {
    return roster.all().stream()
        .filter(peer -> peer.linked && !peer.id.equals(one) && !peer.id.equals(other))
        .map(links::to)
        .toList();
  }

  private static News.Item itemOf(SharedQueue shared) {
    return new News.Item(shared.binding, shared.localDemand());
  }
}
