package io.letomq.cli.internal.client;

import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.instance.LoginOptions;
import io.letomq.cli.internal.instance.RunningBroker;
import io.letomq.cli.internal.manage.ApiCaller;
import io.letomq.cli.internal.users.Account;
import java.io.IOException;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientConnectionSecurityException;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** A mixin that connects over AMQP: to the instance's own broker, or to the one at a URL. */
public final class BrokerLink {
  private static final int DEFAULT_PORT = 61616;

  /** What a command does with its connection. */
  @FunctionalInterface
  public interface Job {
    void run(Connection connection)
        throws ClientException, ExecutionException, IOException, InterruptedException;
  }

  @Mixin private InstanceOption instance = new InstanceOption();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Another broker, as amqp://HOST:PORT, or amqps:// for TLS.")
  private @Nullable String url;

  @Mixin private LoginOptions login = new LoginOptions();

  /** Runs the job on a connection of its own, and turns the client's failures into one line. */
  public void connected(Job job) throws IOException, InterruptedException {
    ConnectionOptions options = new ConnectionOptions();
    login.given().ifPresent(given -> options.user(given.user()).password(given.password()));
    URI address = parse(url != null ? url : ownBroker(options));
    options.sslEnabled(address.getScheme().equals("amqps"));
    int port = address.getPort() < 0 ? DEFAULT_PORT : address.getPort();
    try (Client client = Client.create();
        Connection connection = client.connect(address.getHost(), port, options)) {
      awaitOpen(connection, address);
      job.run(connection);
    } catch (ClientException | ExecutionException failure) {
      throw CommandException.failed(reason(failure)).causedBy(failure);
    }
  }

  private String ownBroker(ConnectionOptions options) throws IOException {
    RunningBroker broker = instance.get().running();
    if (broker.amqpUrl().isEmpty()) {
      refuseOnAStandby();

      throw CommandException.failed(
          "This broker has no open AMQP acceptor without TLS: it may be starting or standing by."
              + " Try again, or name an acceptor with --url.");
    }
    if (login.given().isEmpty()) options.user(Account.OWNER).password(broker.token());
    return broker.amqpUrl();
  }

  private void refuseOnAStandby() {
    if (url != null) return;
    ApiCaller api = ApiCaller.of(instance);
    api.expectQuickAnswers();
    JsonNode node;
    try {
      node = api.get("/node");
    } catch (CommandException noApi) {
      return; // The caller's own failure says more.
    }
    if (node.hasNonNull("liveNode"))
      throw CommandException.failed(
          "This node stands by. Run this on the live one, '%s', or reach that with --url."
              .formatted(node.path("liveNode").asString()));
  }

  private void awaitOpen(Connection connection, URI address) throws InterruptedException {
    try {
      connection.openFuture().get();
    } catch (ExecutionException refused) {
      // A node that has stepped down still lists the acceptor that it had.
      refuseOnAStandby();

      throw CommandException.failed(
              refused.getCause() instanceof ClientConnectionSecurityException
                  ? address + " refused the login. Check the user and the password."
                  : "Cannot connect to %s: %s. Check that a live broker listens there."
                      .formatted(address, reason(refused)))
          .causedBy(refused);
    }
  }

  private static String reason(Exception failure) {
    Throwable cause = failure instanceof ExecutionException ? failure.getCause() : failure;
    return String.valueOf((cause == null ? failure : cause).getMessage());
  }

  private static URI parse(String text) {
    CommandException wrong =
        CommandException.usage(
            "--url cannot be '%s'. Write amqp://HOST:PORT, and give any login with --user and --password-file."
                .formatted(Secrets.maskUrls(text)));
    try {
      URI address = URI.create(text);
      boolean known = Set.of("amqp", "amqps", "tcp").contains(String.valueOf(address.getScheme()));
      if (known && address.getHost() != null && address.getUserInfo() == null) return address;
    } catch (IllegalArgumentException malformed) {
      throw wrong;
    }
    throw wrong;
  }
}
