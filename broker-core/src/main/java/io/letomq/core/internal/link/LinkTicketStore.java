package io.letomq.core.internal.link;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.LogPace;
import io.letomq.core.session.Ticket;
import io.letomq.core.settings.Limit;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One {@link LinkTickets} for each link of each user. A link's name is no secret, so only the user
 * tells it from an impostor. Links never say goodbye, so a user who is past a limit is not refused:
 * its own quietest link is forgotten.
 */
public final class LinkTicketStore {
  private static final Logger LOG = LoggerFactory.getLogger(LinkTicketStore.class);

  /** What one user's links hold. */
  public final class UserLinks {
    private final UUID user;

    // Both have the quietest first.
    private final Map<UUID, LinkTickets> links = new LinkedHashMap<>();
    private final Set<LinkTickets> linksWithTickets = new LinkedHashSet<>();

    private String userName = "";
    private long ticketCount;
    private final LogPace warnings = new LogPace(Duration.ofMinutes(1), context.loop()::nanoTime);

    private UserLinks(UUID user) {
      this.user = user;
    }

    /** The memory of a link, which may not have been loaded yet. */
    public LinkTickets open(String link) {
      LinkTickets memory = named(Digests.of(link));
      use(memory, () -> {});
      keepWithinLimits();
      return memory;
    }

    /** Notes an arrival, the first or a later one, in the current commit. */
    public void add(LinkTickets memory, Ticket ticket, boolean durable) {
      use(memory, () -> memory.add(ticket, durable, user));
      keepWithinLimits();
    }

    private LinkTickets named(UUID link) {
      LinkTickets own = links.get(link);
      if (own != null) return own;
      LinkTickets unclaimed = unowned.links.get(link);
      if (unclaimed == null)
        return new LinkTickets(link, context.log(), context.budget(), () -> ++lastRecordNumber);
      unowned.remove(unclaimed);
      return unclaimed;
    }

    private void use(LinkTickets memory, Runnable change) {
      remove(memory);
      change.run();
      links.put(memory.link(), memory);
      if (memory.ticketCount() > 0) linksWithTickets.add(memory);
      ticketCount += memory.ticketCount();
    }

    private void remove(LinkTickets memory) {
      if (links.remove(memory.link(), memory)) uncount(memory);
    }

    private void uncount(LinkTickets memory) {
      linksWithTickets.remove(memory);
      ticketCount -= memory.ticketCount();
    }

    private void keepWithinLimits() {
      Limit mostLinks = topology.rules().limits().rememberedLinks();
      while (links.size() > 1 && mostLinks.isPassedBy(links.size())) {
        LinkTickets quietest = links.values().iterator().next();
        remove(quietest);
        quietest.forget();
        warn(mostLinks);
      }
      Limit mostTickets = topology.rules().limits().rememberedTickets();
      while (linksWithTickets.size() > 1 && mostTickets.isPassedBy(ticketCount)) {
        LinkTickets quietest = linksWithTickets.iterator().next();
        uncount(quietest);
        quietest.forgetTickets();
        warn(mostTickets);
      }
    }

    private void warn(Limit passed) {
      if (!warnings.isDue()) return;
      LOG.warn(
          "The quietest link of user '{}' is forgotten, and may repeat messages. {}",
          userName,
          passed.refusal());
    }
  }

  private final QueueContext context;
  private final Topology topology;
  private final Map<UUID, UserLinks> sharesByUser = new HashMap<>();
  private final UserLinks unowned;
  private long lastRecordNumber;
  private boolean loaded;

  public LinkTicketStore(QueueContext context, Topology topology) {
    this.context = context;
    this.topology = topology;
    unowned = sharesByUser.computeIfAbsent(LinkTickets.Key.NOBODY, UserLinks::new);
  }

  /** In the background, so that only links wait for it. */
  public void load(Recovered recovered) {
    loaded = !recovered.recordSpaces().contains(LinkTickets.SPACE);
    if (loaded) return;
    List<StoredRecord> records = new ArrayList<>();
    context.log().forEachRecord(LinkTickets.SPACE, records::add, () -> restore(records));
  }

  public boolean isLoaded() {
    return loaded;
  }

  public UserLinks shareOf(Actor actor) {
    UserLinks share = sharesByUser.computeIfAbsent(Digests.of(actor.userName()), UserLinks::new);
    share.userName = actor.userName();
    return share;
  }

  private void restore(List<StoredRecord> records) {
    records.stream()
        .map(record -> Map.entry(LinkTickets.Key.of(record), record))
        .sorted(Comparator.comparingLong(entry -> entry.getKey().number()))
        .forEachOrdered(entry -> restore(entry.getKey(), entry.getValue()));
    loaded = true;
    context.host().roomFreed();
  }

  private void restore(LinkTickets.Key key, StoredRecord record) {
    UserLinks share = sharesByUser.computeIfAbsent(key.user(), UserLinks::new);
    LinkTickets memory = share.named(key.link());
    share.use(memory, () -> memory.restore(record));
    lastRecordNumber = key.number();
  }
}
