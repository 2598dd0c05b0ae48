package io.letomq.testkit.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.testkit.store.Samples;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * Commits without pause, several at a time. Commit n adds message n and removes the one {@link
 * #WINDOW} before it, except every tenth, so a commit that is lost, repeated or half applied leaves
 * a trace.
 */
public final class Traffic implements AutoCloseable {
  private static final int WINDOW = 20;
  private static final int IN_FLIGHT = 8;

  private final Thread thread;
  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicLong attempted = new AtomicLong();
  private volatile boolean stopping;

  public Traffic(StorageManager store) {
    thread =
        new Thread(
            () -> {
              Deque<CompletableFuture<Void>> inFlight = new ArrayDeque<>();
              try {
                while (!stopping || !inFlight.isEmpty()) {
                  if (!stopping)
                    inFlight.add(
                        store
                            .commit(changes(attempted.incrementAndGet()))
                            .thenRun(confirmed::incrementAndGet));
                  if (stopping || inFlight.size() >= IN_FLIGHT) inFlight.remove().join();
                  java.util.concurrent.locks.LockSupport.parkNanos(200_000);
                }
              } catch (CompletionException lost) {
                // The test looks at the listener.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private static List<Change> changes(long number) {
    Change enqueue = Samples.enqueue(Samples.message(number), Samples.slot(1, number));
    return isKept(number)
        ? List.of(enqueue)
        : List.of(enqueue, new Change.Remove(Samples.slot(1, number - WINDOW)));
  }

  private static boolean isKept(long number) {
    return number % 10 == 0;
  }

  public void awaitProgress() {
    long goal = confirmed.get() + 100;
    TestNode.until(() -> confirmed.get() >= goal);
  }

  /**
   * Stops, and checks that the node holds the effect of an unbroken run of commits, with every
   * confirmed one among them.
   */
  public void judge(TestNode node) throws InterruptedException {
    close();
    assertThat(lastOfUnbrokenRun(node))
        .as("the last commit in the store")
        .isBetween(confirmed.get(), attempted.get());
  }

  public static long lastOfUnbrokenRun(TestNode node) {
    List<Long> found = node.positions();
    long last = found.get(found.size() - 1);
    assertThat(found)
        .isEqualTo(
            LongStream.rangeClosed(1, last)
                .filter(n -> isKept(n) || n > last - WINDOW)
                .boxed()
                .toList());
    return last;
  }

  @Override
  public void close() throws InterruptedException {
    stopping = true;
    thread.join(TestNode.PATIENCE.toMillis());
    assertThat(thread.isAlive()).as("a commit is still waiting").isFalse();
  }
}
