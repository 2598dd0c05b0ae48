package io.letomq.cli.internal.client;

import io.letomq.cli.internal.failure.CommandException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code leto perf}. */
@Command(
    description =
        "Sends durable messages through the queue leto.perf, and reports the rate and the latency.",
    footer = {
      "",
      "Examples:",
      "  leto perf",
      "  leto perf --window 1 --count 5000    # each send waits for its confirmation"
    })
public final class PerfCommand implements Callable<Integer> {
  private static final String QUEUE = "leto.perf";
  private static final long PATIENCE_SECONDS = 30;
  private static final int MAX_COUNT = 10_000_000;
  private static final int MAX_BYTES = 1 << 20;

  @Option(names = "--count", paramLabel = "N", description = "How many messages. By default 50000.")
  private int count = 50_000;

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      description = "Each body's size. By default 1024.")
  private int size = 1024;

  @Option(
      names = "--window",
      paramLabel = "N",
      description = "Messages that are sent and not yet received. By default 200.")
  private int window = 200;

  @Mixin private BrokerLink link = new BrokerLink();

  private record InFlight(Tracker tracker, long sentAtNanos) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (count < 1 || count > MAX_COUNT || size < 0 || size > MAX_BYTES || window < 1)
      throw CommandException.usage(
          "--count is 1 to %d, --size is 0 to %d, and --window is at least 1."
              .formatted(MAX_COUNT, MAX_BYTES));
    link.connected(this::measure);
    return 0;
  }

  private void measure(Connection connection)
      throws ClientException, ExecutionException, InterruptedException {
    String run = UUID.randomUUID().toString();
    Receiver receiver =
        connection
            .openReceiver(QUEUE, new ReceiverOptions().creditWindow(2 * Math.min(window, count)))
            .openFuture()
            .get();
    Sender sender = connection.openSender(QUEUE).openFuture().get();
    Message<byte[]> message = Message.create(new byte[size]).durable(true).subject(run);
    Deque<InFlight> inFlight = new ArrayDeque<>();
    long[] latenciesNanos = new long[count];
    long startNanos = System.nanoTime();
    for (int sent = 0, received = 0; received < count; received++) {
      for (; sent < count && inFlight.size() < window; sent++) {
        long nowNanos = System.nanoTime();
        inFlight.add(new InFlight(sender.send(message), nowNanos));
      }
      InFlight oldest = inFlight.remove();
      DeliveryState outcome =
          oldest.tracker().awaitSettlement(PATIENCE_SECONDS, TimeUnit.SECONDS).remoteState();
      if (outcome == null || !outcome.isAccepted())
        throw CommandException.failed("The broker refused a message: " + QUEUE + " may be full.");
      awaitNext(receiver, run);
      latenciesNanos[received] = System.nanoTime() - oldest.sentAtNanos();
    }
    report(System.nanoTime() - startNanos, latenciesNanos);
  }

  /** Passes over what an interrupted run left behind. */
  private static void awaitNext(Receiver receiver, String run) throws ClientException {
    Delivery delivery;
    do {
      delivery = receiver.receive(PATIENCE_SECONDS, TimeUnit.SECONDS);
      if (delivery == null)
        throw CommandException.failed(
            "A message did not come back. Check that nobody else reads " + QUEUE + ".");
    } while (!run.equals(delivery.message().subject()));
  }

  private void report(long elapsedNanos, long[] latenciesNanos) {
    Arrays.sort(latenciesNanos);
    System.out.printf(
        Locale.ROOT,
        "%d messages of %d bytes in %.1f s: %.0f a second%nFrom send to receipt: median %.2f ms, 99th percentile %.2f ms%n",
        count,
        size,
        elapsedNanos / 1e9,
        count * 1e9 / elapsedNanos,
        latenciesNanos[count / 2] / 1e6,
        latenciesNanos[(int) (count * 0.99)] / 1e6);
  }
}
