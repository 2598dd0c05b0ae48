package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.write.CommitLink.Result;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps several groups on their way to a distant database, each on a session of its own. Only their
 * travel overlaps: in the database each waits for the one before, and the fence refuses it without.
 *
 * <p>It sends first copies only. When one fails, it waits for the rest and hands them all back, to
 * be sent one at a time. Owned by the writer's thread, unless a method says otherwise.
 */
public final class CommitPipeline {

  private static final Logger LOG = LoggerFactory.getLogger(CommitPipeline.class);

  /** A nearer database loses more to smaller groups than their senders gain. */
  private static final long LEAST_ROUND_TRIP_NANOS = MILLISECONDS.toNanos(1);

  /**
   * No group follows one that is this late. It could only wait for a lock in its turn, and the
   * waits together would outlast the shortest lease.
   */
  private static final long LATE_NANOS = MILLISECONDS.toNanos(100);

  private static final long PROBE_PAUSE_NANOS = SECONDS.toNanos(60);
  private static final long REOPEN_PAUSE_NANOS = SECONDS.toNanos(1);

  private record Sender(WatchedSession session, Executor thread) {}

  private static final class Sent {
    final CommitGroup group;
    final long atNanos;
    @Nullable Result result;

    Sent(CommitGroup group, long atNanos) {
      this.group = group;
      this.atNanos = atNanos;
    }
  }

  private final CommitLink link;
  private final CommitThreads threads;
  private final StoreClock clock;
  private final Committer owner;

  /** The first has the link's own session. The watchdog reads it too. */
  private final List<Sender> senders = new CopyOnWriteArrayList<>();

  private final Deque<Sender> idle = new ArrayDeque<>();
  private final Deque<Sent> sent = new ArrayDeque<>();
  private volatile int allowedSessions = 1;
  private boolean stopped;
  private int opening;
  private long nextProbeNanos;
  private long roundTripNanos;

  /** The time of a recent commit that did not queue. It creeps up, so that it follows a change. */
  private long quickCommitNanos;

  private boolean spacing;
  private boolean failed;

  CommitPipeline(CommitLink link, CommitThreads threads, Committer owner) {
    this.link = link;
    this.threads = threads;
    this.owner = owner;
    clock = threads.clock();
    nextProbeNanos = clock.nanoTime();
    senders.add(new Sender(link.session(), threads.newSender()));
  }

  /** Whether commits are worth overlapping at this round trip. */
  public static boolean isDistant(long roundTripNanos) {
    return roundTripNanos >= LEAST_ROUND_TRIP_NANOS;
  }

  /** From any thread, and only once. */
  void allow(int sessions) {
    allowedSessions = sessions;
  }

  boolean isEmpty() {
    return sent.isEmpty();
  }

  /** Whether the next group is the pipeline's to send. */
  boolean isOpen() {
    return !sent.isEmpty() || idle.size() > 1;
  }

  /** Call it after a group that went alone. Opens the pipeline if the database is far enough. */
  void consider(long commitNanos) {
    if (allowedSessions == 1
        || !isDistant(commitNanos)
        || opening > 0
        || isOpen()
        || clock.nanoTime() - nextProbeNanos < 0) return;
    nextProbeNanos = clock.nanoTime() + PROBE_PAUSE_NANOS;
    try {
      roundTripNanos = link.session().use(0, CommitSession::overlappableNanos);
    } catch (SQLException error) {
      LOG.debug("The round trip could not be measured: {}", Jdbc.summary(error));
      link.close();
      return;
    }
    if (!isDistant(roundTripNanos)) return;
    while (senders.size() < allowedSessions)
      senders.add(new Sender(link.session().sibling(), threads.newSender()));
    quickCommitNanos = commitNanos;
    idle.clear();
    idle.add(senders.get(0));
    senders.subList(1, senders.size()).forEach(this::open);
  }

  private void open(Sender sender) {
    opening++;
    sender.thread.execute(
        owner.guarded(
            () -> {
              try {
                sender.session.use(0, session -> true);
              } catch (SQLException error) {
                LOG.debug("Fewer commits will overlap: {}", Jdbc.summary(error));
              }
              onWriter(
                  () -> {
                    opening--;
                    // Nothing is waiting for it if the pipeline has broken meanwhile.
                    if (idle.isEmpty() && sent.isEmpty()) sender.session.close();
                    else if (sender.session.ifOpen() != null) idle.add(sender);
                  });
            }));
  }

  /**
   * Sends the next group if it may. False if a further one would have to wait, and then the owner
   * is given a turn when the wait is over.
   */
  boolean offer(Supplier<@Nullable CommitGroup> next) {
    if (!hasRoom()) return false;
    CommitGroup group = next.get();
    if (group == null) return true;
    Sent copy = new Sent(group, clock.nanoTime());
    sent.add(copy);
    Sender sender = idle.remove();
    long number = link.lastCommit() + sent.size();
    Writes writes = group.writes();
    sender.thread.execute(
        owner.guarded(
            () -> {
              Result result = link.sendOnce(sender.session, number, writes, group.bytes());
              onWriter(() -> answered(sender, copy, result));
            }));
    // Spread over the trip, and no faster than the database commits: they would only queue there.
    spacing = true;
    threads.afterNanos(
        Math.max(roundTripNanos / senders.size(), quickCommitNanos - roundTripNanos),
        owner.guarded(
            () -> {
              if (sent.peekLast() != copy) return;
              spacing = false;
              owner.resume();
            }));
    return false;
  }

  private boolean hasRoom() {
    if (sent.isEmpty()) return true;
    boolean isLate = clock.nanoTime() - sent.getFirst().atNanos > roundTripNanos + LATE_NANOS;
    return !failed && !spacing && !idle.isEmpty() && !isLate;
  }

  private void answered(Sender sender, Sent copy, Result result) {
    copy.result = result;
    idle.addFirst(sender);
    failed |= result != Result.DURABLE;
    while (!sent.isEmpty() && sent.getFirst().result == Result.DURABLE) {
      Sent oldest = sent.remove();
      quickCommitNanos =
          Math.min(clock.nanoTime() - oldest.atNanos, quickCommitNanos + quickCommitNanos / 128);
      link.advance();
      owner.durable(oldest.group, oldest.atNanos);
    }
    if (failed && sent.stream().allMatch(each -> each.result != null)) handBack();
  }

  /**
   * A group that may be applied, now or later, keeps its number, and so do all before it. Those
   * after it were refused for good.
   */
  private void handBack() {
    List<Sent> unconfirmed = List.copyOf(sent);
    sent.clear();
    failed = false;
    int inDoubt = unconfirmed.size();
    while (inDoubt > 0 && unconfirmed.get(inDoubt - 1).result == Result.REFUSED) inDoubt--;
    List<CommitGroup> groups = unconfirmed.stream().map(each -> each.group).toList();
    link.reserve(inDoubt);
    if (inDoubt > 0) owner.resend(groups.subList(0, inDoubt));
    for (CommitGroup group : groups.subList(inDoubt, groups.size())) owner.resend(List.of(group));

    if (unconfirmed.stream().noneMatch(each -> each.result == Result.LOST)) return;
    // What broke one session may have silenced the others, and each would take its time to say so.
    idle.forEach(sender -> sender.session.close());
    idle.clear();
    nextProbeNanos = clock.nanoTime() + REOPEN_PAUSE_NANOS;
  }

  private void onWriter(Runnable task) {
    threads
        .writer()
        .execute(
            owner.guarded(
                () -> {
                  if (stopped) return;
                  task.run();
                  owner.resume();
                }));
  }

  /** From any thread. */
  void abortIfOverdue() {
    for (Sender sender : senders) sender.session.abortIfOverdue();
  }

  void stop(StoreException cause) {
    stopped = true;
    sent.forEach(copy -> copy.group.fail(cause));
    for (Sender sender : senders) {
      sender.session.abandon();
      // On its own thread, since it may be connecting.
      if (senders.size() > 1) sender.thread.execute(sender.session::close);
    }
  }
}
