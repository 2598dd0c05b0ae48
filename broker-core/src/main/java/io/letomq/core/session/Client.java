package io.letomq.core.session;

import java.util.concurrent.Executor;

/** The protocol's end of a connection. The broker calls it on its executor. */
public interface Client {
  /** Runs tasks one at a time, in order, and never within the call. */
  Executor executor();

  /** Such as "amqp". */
  String protocol();

  String remoteAddress();

  /**
   * Grows for as long as the socket takes bytes. Unlike the others, it is called from any thread.
   */
  default long writtenBytes() {
    return 0;
  }

  /** A burst of completions and deliveries has ended: write them out. */
  default void flush() {}

  /**
   * Stop, or resume, reading the socket: too many of its sends are not yet stored. Silence
   * meanwhile is not the client's fault.
   */
  default void pauseReading(boolean paused) {}

  /** More, or fewer, bytes are kept for an {@link Upload} until its message ends. */
  default void gathered(long change) {}

  /** {@link Broker#standbys()}, or the members of {@link Broker#cluster()}, have changed. */
  default void topologyChanged() {}

  /** The broker has closed the connection: tell the client why, and close the socket. */
  void disconnected(BrokerException reason);
}
