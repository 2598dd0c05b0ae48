package io.letomq.cli.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.failure.CommandException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto send}. */
@Command(
    description = "Sends a durable message, and waits until the broker has stored it.",
    footer = {
      "",
      "Examples:",
      "  leto send orders 'two pizzas' --property region=EU --int-property n=2",
      "  leto send orders < order.json",
      "  leto send photos --bytes < cat.jpg"
    })
public final class SendCommand implements Callable<Integer> {
  private static final int MAX_INPUT_BYTES = 64 << 20;

  @Parameters(index = "0", paramLabel = "QUEUE", description = "Made if it does not exist.")
  private String queue = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "BODY",
      description = "The text. Without it, all of the standard input is one message.")
  private @Nullable String body;

  @Option(names = "--bytes", description = "Sends the body as bytes, not as UTF-8 text.")
  private boolean asBytes;

  @Mixin private PropertyOptions properties = new PropertyOptions();

  @Mixin private BrokerLink link = new BrokerLink();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Map<String, Object> values = properties.all();
    byte[] content = body != null ? body.getBytes(UTF_8) : standardInput();
    Object payload = asBytes ? content : text(content);
    link.connected(
        connection -> {
          Sender sender = connection.openSender(queue).openFuture().get();
          DeliveryState outcome =
              sender.send(message(payload, values)).awaitSettlement().remoteState();
          if (outcome == null || !outcome.isAccepted()) {
            throw CommandException.failed(
                "The broker did not take the message: the address may be full, or closed to you.");
          }
        });
    System.err.println("Sent 1 message to " + queue + ".");
    return 0;
  }

  private static Message<?> message(Object payload, Map<String, Object> properties)
      throws ClientException {
    Message<?> message =
        payload instanceof byte[] raw ? Message.create(raw) : Message.create(payload);
    message.durable(true).messageId(UUID.randomUUID()).creationTime(System.currentTimeMillis());
    for (var property : properties.entrySet()) {
      message.property(property.getKey(), property.getValue());
    }
    return message;
  }

  private static byte[] standardInput() throws IOException {
    byte[] content = System.in.readNBytes(MAX_INPUT_BYTES + 1);
    if (content.length <= MAX_INPUT_BYTES) return content;
    throw CommandException.failed(
        "'leto send' takes up to 64 MiB. Send more from a client library.");
  }

  private static String text(byte[] content) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(content)).toString();
    } catch (CharacterCodingException binary) {
      throw CommandException.usage("The input is not UTF-8 text. Send it with --bytes.");
    }
  }
}
