package io.letomq.it.bench;

import java.time.Duration;
import java.util.List;
import org.HdrHistogram.SingleWriterRecorder;

/**
 * Consumes from one route, checks each body, and books each message once it has acknowledged it.
 */
abstract class Receiver implements Crew.Job {
  enum Ack {
    EACH,
    BATCHED,
    TRANSACTED,
    XA,
    /** Each message, after sending it back to its reply address. */
    REPLY
  }

  static final int BATCH = Sender.TRANSACTION;
  static final Duration IDLE = Duration.ofMillis(200);
  static final Duration LEFTOVER = Duration.ofMillis(500);

  /** Nanoseconds from just before the send to the receipt. */
  final SingleWriterRecorder latency = new SingleWriterRecorder(3);

  private final int subscriber;
  private final List<Ledger> ledgers;
  private volatile boolean any;
  private volatile long lastArrival = System.nanoTime();
  private volatile boolean stopped;

  Receiver(int subscriber, List<Ledger> ledgers) {
    this.subscriber = subscriber;
    this.ledgers = ledgers;
  }

  /**
   * After run: consumes afresh, so that a late copy or an ignored acknowledgement shows up as a
   * duplicate.
   */
  abstract void checkLeftovers() throws Exception;

  @Override
  public final void stop() {
    stopped = true;
  }

  final boolean isStopped() {
    return stopped;
  }

  final boolean receivedAny() {
    return any;
  }

  final long idleNanos() {
    return System.nanoTime() - lastArrival;
  }

  final void arrived(long sentNanos) {
    long now = System.nanoTime();
    lastArrival = now;
    any = true;
    latency.recordValue(now - sentNanos);
  }

  final void book(long id) {
    ledgers.get(Payload.producer(id)).receive(subscriber, Payload.sequence(id));
  }
}
