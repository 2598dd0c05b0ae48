package io.letomq.cli.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.selector.SelectorHint;
import io.letomq.core.settings.Quantities;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto receive}. */
@Command(
    description = {
      "Takes messages from a queue, and prints each body on a line.",
      "Without --count it ends when the queue has been empty for a second."
    },
    footer = {
      "",
      "Examples:",
      "  leto receive orders",
      "  leto receive orders --count 1 --timeout 30s",
      "  leto receive orders --filter \"region = 'EU'\" --headers",
      "  leto receive orders --timeout -1    # until Ctrl-C"
    })
public final class ReceiveCommand implements Callable<Integer> {
  private static final long QUIET_MS = 1_000;
  private static final Symbol SELECTOR_FILTER = Symbol.valueOf("apache.org:selector-filter:string");

  @Parameters(paramLabel = "QUEUE", description = "Made if it does not exist.")
  private String queue = "";

  @Option(names = "--count", paramLabel = "N", description = "Waits for this many messages.")
  private @Nullable Long count;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long to wait for each, such as 5s; -1 is for ever.")
  private @Nullable String timeout;

  @Option(
      names = "--filter",
      paramLabel = "SELECTOR",
      description = "Only the messages that match. The others stay.")
  private @Nullable String filter;

  @Option(
      names = "--headers",
      description = "Prints the headers, the properties and an empty line before each body.")
  private boolean headers;

  @Mixin private BrokerLink link = new BrokerLink();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (count != null && count < 1) throw CommandException.usage("--count must be at least 1.");
    CommandException.refuseIfBlank("--filter", filter);
    if (filter != null) SelectorHint.of(filter).ifPresent(System.err::println);
    long waitMs = waitMs();

    link.connected(
        connection -> {
          // Credit for one at a time: a message fetched and never printed would count as an
          // attempt.
          ReceiverOptions options = new ReceiverOptions().autoAccept(false).creditWindow(0);
          if (filter != null)
            options.sourceOptions().addFilter("jms-selector", SELECTOR_FILTER, filter);

          try (Receiver receiver = connection.openReceiver(queue, options).openFuture().get()) {
            take(receiver, waitMs);
          }
        });
    return 0;
  }

  private void take(Receiver receiver, long waitMs) throws ClientException {
    for (long taken = 0; count == null || taken < count; taken++) {
      receiver.addCredit(1);
      Delivery delivery =
          waitMs < 0 ? receiver.receive() : receiver.receive(waitMs, TimeUnit.MILLISECONDS);
      if (delivery == null) {
        if (count == null) return;
        throw CommandException.failed(
            "Only %s of %s messages came in time. Raise --timeout.".formatted(taken, count));
      }
      Message<?> message = delivery.message();
      if (headers) System.out.writeBytes(HeaderLines.of(message).getBytes(UTF_8));
      print(message.body());
      if (System.out.checkError()) {
        delivery.release();
        throw CommandException.failed("Cannot print. The remaining messages stay in the queue.");
      }
      delivery.accept();
    }
  }

  private static void print(@Nullable Object body) {
    byte[] bytes = bytesOf(body);
    System.out.writeBytes(bytes);
    if (bytes.length == 0 || bytes[bytes.length - 1] != '\n') System.out.write('\n');
  }

  private static byte[] bytesOf(@Nullable Object body) {
    if (body instanceof byte[] raw) return raw;
    if (body instanceof Binary binary) return binary.asByteArray();
    return body == null ? new byte[0] : body.toString().getBytes(UTF_8);
  }

  private long waitMs() {
    if (timeout == null) return count == null ? QUIET_MS : -1;
    try {
      return Quantities.millis(timeout);
    } catch (IllegalArgumentException refusal) {
      throw CommandException.usage(
          "--timeout cannot be '" + timeout + "': " + refusal.getMessage());
    }
  }
}
