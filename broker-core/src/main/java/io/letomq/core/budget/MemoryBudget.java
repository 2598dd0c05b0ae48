package io.letomq.core.budget;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The account of {@code global-max-size}, heap and direct memory alike. Everything draws on it
 * whose size grows with clients, queues or their product. Any thread may use it.
 *
 * <p>Ask for room before the work, charge what it takes, and give that back afterwards. A use has
 * room while it is below its share, so one piece of work always gets through, whatever its size.
 * The shares add up to more than the whole; once the whole is used, each shrinks to a quarter, so
 * that the work which frees memory can still be done.
 */
public final class MemoryBudget {
  /** Then the tasks that those have started get to run, and to charge what they take. */
  private static final int TURNS_PER_ROUND = 16;

  /** Connections' windows shrink once input has its share, and then take about this much more. */
  private static final long INPUT_SLACK_BYTES = 8 << 20;

  private static final class Account {
    final AtomicLong usedBytes = new AtomicLong();
    final Set<Runnable> waiters = new LinkedHashSet<>();
    volatile int waiting;
    long turnsGiven;
  }

  private final Executor loop;
  private final Map<MemoryUse, Account> accounts = new EnumMap<>(MemoryUse.class);
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicInteger waiting = new AtomicInteger();
  private final AtomicInteger arrivals = new AtomicInteger();
  private final AtomicBoolean roundDue = new AtomicBoolean();
  private volatile long limitBytes;

  /**
   * @param loop runs what has waited
   */
  public MemoryBudget(long limitBytes, Executor loop) {
    this.limitBytes = limitBytes;
    this.loop = loop;
    for (MemoryUse use : MemoryUse.values()) accounts.put(use, new Account());
  }

  public void setLimitBytes(long bytes) {
    limitBytes = bytes;
    serveSoon();
  }

  public long limitBytes() {
    return limitBytes;
  }

  public long shareBytes(MemoryUse use) {
    return Math.max(use.leastBytes, limitBytes / 16 * use.sixteenths);
  }

  public long usedBytes() {
    return usedBytes.get();
  }

  public long usedBytes(MemoryUse use) {
    return account(use).usedBytes.get();
  }

  /** How many tasks wait for room. */
  public int waiting(MemoryUse use) {
    return account(use).waiting;
  }

  /** On the broker's loop: how many tasks have run after waiting. */
  public long turnsGiven(MemoryUse use) {
    return account(use).turnsGiven;
  }

  /** A negative number gives memory back. */
  public void charge(MemoryUse use, long bytes) {
    account(use).usedBytes.addAndGet(bytes);
    usedBytes.addAndGet(bytes);
    if (bytes < 0) serveSoon();
  }

  /** For work that has had its turn. */
  public boolean hasRoom(MemoryUse use) {
    boolean withinShare = usedBytes(use) <= shareBytes(use) / (usedBytes() < limitBytes ? 1 : 4);
    if (use != MemoryUse.ARRIVING) return withinShare;
    // Sockets that wait may hold the whole share, and only reading one of them frees any.
    return (withinShare || arrivals.get() == 0) && !isInputBackedUp();
  }

  /** Counts sockets as their turn at {@link MemoryUse#ARRIVING} begins (1) or ends (-1). */
  public void countArrivals(int change) {
    if (arrivals.addAndGet(change) == 0) serveSoon();
  }

  /** Whether a socket may keep its turn. The last one may, so that some message always ends. */
  public boolean mayArriveFurther() {
    return usedBytes(MemoryUse.ARRIVING) <= 2 * shareBytes(MemoryUse.ARRIVING)
        || arrivals.get() == 1;
  }

  /** Whether so much waits for the store, or for full addresses, that no more should be read. */
  public boolean isInputBackedUp() {
    return usedBytes(MemoryUse.INPUT) > shareBytes(MemoryUse.INPUT) + INPUT_SLACK_BYTES;
  }

  /** Whether input that came unasked has taken so much that more could end the broker. */
  public boolean isInputOverrun() {
    return usedBytes(MemoryUse.INPUT) > limitBytes / 2 + 2 * INPUT_SLACK_BYTES;
  }

  /** For new work, which must not pass what waits. */
  public boolean mustWait(MemoryUse use) {
    return waiting(use) > 0 || !hasRoom(use);
  }

  /** Runs the task on the broker's loop, once, when it is first in line and there is room. */
  public void await(MemoryUse use, Runnable task) {
    Account account = account(use);
    synchronized (account) {
      if (!account.waiters.add(task)) return;
      account.waiting = account.waiters.size();
    }
    waiting.incrementAndGet();
    if (hasRoom(use)) serveSoon();
  }

  /** On the broker's loop: runs the task now, or else in its turn. */
  public void whenRoom(MemoryUse use, Runnable task) {
    if (mustWait(use)) await(use, task);
    else task.run();
  }

  private void serveSoon() {
    if (waiting.get() > 0 && !roundDue.getAndSet(true)) loop.execute(this::serve);
  }

  private void serve() {
    roundDue.set(false);
    boolean more = false;
    for (MemoryUse use : MemoryUse.values()) {
      for (int left = TURNS_PER_ROUND; left > 0 && waiting(use) > 0 && hasRoom(use); left--)
        takeFirst(account(use)).run();
      more |= waiting(use) > 0 && hasRoom(use);
    }
    if (more) serveSoon();
  }

  private Runnable takeFirst(Account account) {
    waiting.decrementAndGet();
    account.turnsGiven++;
    synchronized (account) {
      Runnable first = account.waiters.iterator().next();
      account.waiters.remove(first);
      account.waiting = account.waiters.size();

      return first;
    }
  }

  private Account account(MemoryUse use) {
    return requireNonNull(accounts.get(use));
  }
}
