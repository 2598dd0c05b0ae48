package io.letomq.it.bench;

import java.util.concurrent.locks.LockSupport;

/** Sends messages as fast as the broker confirms them, and books each confirm. */
abstract class Sender implements Crew.Job {
  enum Confirm {
    EACH,
    PIPELINED,
    /** Pipelined, and the only kind whose messages are not persistent. */
    VOLATILE,
    TRANSACTED,
    XA,
    /** Each send waits for a reply on a temporary queue. */
    REPLY;

    boolean isPipelined() {
      return this == PIPELINED || this == VOLATILE;
    }
  }

  static final int UNLIMITED = Integer.MAX_VALUE;
  static final int TRANSACTION = 100;

  /** How many messages a pipelined sender has unconfirmed. */
  static final int WINDOW = 1000;

  final Ledger ledger;
  private final int limit;
  private final int lead;
  private volatile boolean stopped;
  private volatile long intervalNanos;
  private volatile long dueNanos;

  /**
   * @param limit how many messages to send
   * @param lead how far it may run ahead of the slowest subscriber
   */
  Sender(Ledger ledger, int limit, int lead) {
    this.ledger = ledger;
    this.limit = limit;
    this.lead = lead;
  }

  final void pace(double rate) {
    dueNanos = System.nanoTime();
    intervalNanos = Math.round(1e9 / rate);
  }

  /** Waits until the next message is due, and returns when that was. */
  final long awaitTurn() {
    if (intervalNanos == 0) return System.nanoTime();
    long due = dueNanos + intervalNanos;
    dueNanos = due;
    for (long left; (left = due - System.nanoTime()) > 0; ) LockSupport.parkNanos(left);
    return due;
  }

  abstract void sendMore() throws Exception;

  /** Waits a little, or for the next confirm. */
  abstract void awaitConfirms() throws Exception;

  /** Returns once all that it sent is confirmed. */
  @Override
  public final void run() throws Exception {
    while (!stopped && ledger.sent() < limit) {
      if (ledger.sent() - ledger.received() < lead) sendMore();
      else awaitConfirms();
    }
    while (ledger.confirmed() < ledger.sent()) awaitConfirms();
  }

  @Override
  public final void stop() {
    stopped = true;
  }
}
