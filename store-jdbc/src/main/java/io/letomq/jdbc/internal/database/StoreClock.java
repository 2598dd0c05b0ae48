package io.letomq.jdbc.internal.database;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/** The time of the lease and of commits, which a simulation replaces. */
public interface StoreClock {
  StoreClock SYSTEM =
      new StoreClock() {
        @Override
        public long nanoTime() {
          return System.nanoTime();
        }

        @Override
        public void sleep(long millis) throws InterruptedException {
          Thread.sleep(millis);
        }
      };

  long nanoTime();

  void sleep(long millis) throws InterruptedException;

  default long millis() {
    return NANOSECONDS.toMillis(nanoTime());
  }
}
