package io.letomq.it.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Drives a protocol from a plain socket, so that the broker is measured and not a client library. A
 * message's id and time replace the start of its body. Each message is acknowledged by itself.
 */
record WireDriver(Dialer dialer) implements Driver {
  private static final int STAMP_BYTES = 2 * Long.BYTES;

  /** One connection to one route. What it writes goes out when it would otherwise wait. */
  interface Line extends AutoCloseable {
    void send(int sequence, byte[] body) throws IOException;

    /** Called in the order of sending. */
    void awaitConfirm(int sequence) throws IOException;

    void subscribe() throws IOException;

    /** Acknowledges the next message and returns its body, or null if none comes in time. */
    byte[] receive(Duration limit) throws IOException;

    void disconnect() throws IOException;
  }

  interface Dialer {
    Line dial(int port, Route route, String clientId) throws IOException;
  }

  @Override
  public Producers connect(Stand stand, Sender.Confirm confirm) {
    int window = confirm.isPipelined() ? Sender.WINDOW : 1;
    return (route, ledger, lead) ->
        new WireSender(
            stand.own(dialer.dial(stand.broker().port(), route, "producer-" + ledger.producer)),
            window,
            ledger,
            lead);
  }

  @Override
  public Receiver receiver(
      Stand stand,
      Route route,
      Receiver.Ack ack,
      int subscriber,
      int competitor,
      List<Ledger> ledgers)
      throws Exception {
    Callable<Line> subscribe =
        () -> {
          Line line =
              stand.own(dialer.dial(stand.broker().port(), route, route.name() + "-" + subscriber));
          line.subscribe();
          return line;
        };
    return new WireReceiver(subscribe, subscriber, ledgers);
  }

  private static final class WireSender extends Sender {
    private final Line line;
    private final int window;

    WireSender(Line line, int window, Ledger ledger, int lead) {
      super(ledger, UNLIMITED, lead);
      this.line = line;
      this.window = window;
    }

    @Override
    void sendMore() throws Exception {
      int sequence = ledger.next();
      long id = Payload.id(ledger.producer, sequence);
      line.send(
          sequence,
          ByteBuffer.wrap(Payload.STANDARD.body(id).clone())
              .putLong(id)
              .putLong(System.nanoTime())
              .array());
      if (ledger.sent() - ledger.confirmed() == window) awaitConfirms();
    }

    @Override
    void awaitConfirms() throws Exception {
      int oldest = ledger.confirmed();
      if (oldest == ledger.sent()) {
        Thread.sleep(1);
      } else {
        line.awaitConfirm(oldest);
        ledger.confirm(oldest);
      }
    }
  }

  private static final class WireReceiver extends Receiver {
    private final Callable<Line> subscribe;
    private final Line line;

    WireReceiver(Callable<Line> subscribe, int subscriber, List<Ledger> ledgers) throws Exception {
      super(subscriber, ledgers);
      this.subscribe = subscribe;
      line = subscribe.call();
    }

    @Override
    public void run() throws IOException {
      while (!isStopped()) take(line.receive(IDLE));
    }

    @Override
    void checkLeftovers() throws Exception {
      line.disconnect();
      take(subscribe.call().receive(LEFTOVER));
    }

    private void take(byte[] body) {
      if (body == null) return;
      ByteBuffer stamp = ByteBuffer.wrap(body);
      long id = stamp.getLong();
      arrived(stamp.getLong());
      if (!Arrays.equals(
          body,
          STAMP_BYTES,
          body.length,
          Payload.STANDARD.body(id),
          STAMP_BYTES,
          Payload.STANDARD.size)) {
        throw new AssertionError("message " + Payload.sequence(id) + " arrived with another body");
      }
      book(id);
    }
  }
}
