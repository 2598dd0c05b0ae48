package io.letomq.cli.internal.manage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.instance.LoginOptions;
import io.letomq.cli.internal.instance.RunningBroker;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.users.Account;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A mixin that calls the API of the instance's own broker, or of the one at a URL. */
@Command
final class ApiLink {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(90);

  @Mixin private InstanceOption instance = new InstanceOption();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Another broker's HTTP port, as http://HOST:8161 or https://.")
  private @Nullable String url;

  @Mixin private LoginOptions login = new LoginOptions();

  @Option(names = "--json", description = "Prints the API's answer as JSON.")
  private boolean json;

  private @Nullable HttpClient client;

  /** A name as one segment of a path, or as a value in a query. */
  static String encoded(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  JsonNode get(String path) {
    return call("GET", path, Map.of());
  }

  JsonNode call(String method, String path, Map<String, ?> body) {
    HttpRequest request =
        request(path)
            .method(
                method,
                body.isEmpty()
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(
                        JsonMapper.shared().writeValueAsBytes(body)))
            .build();
    String broker = request.uri().getAuthority();
    try {
      HttpResponse<byte[]> response =
          client().send(request, HttpResponse.BodyHandlers.ofByteArray());
      JsonNode answer = JsonMapper.shared().readTree(response.body());
      if (response.statusCode() < 300) return answer;
      String problem =
          answer
              .path("error")
              .asString(broker + " answered with the status " + response.statusCode() + ".");
      throw response.statusCode() == 400
          ? CommandException.usage(problem)
          : CommandException.failed(problem);
    } catch (IOException | JacksonException | InterruptedException failure) {
      throw CommandException.failed(
              "No answer from Leto's API at %s (%s). Check that it is a running broker's HTTP port."
                  .formatted(broker, failure.getClass().getSimpleName()))
          .causedBy(failure);
    }
  }

  /** Prints the answer for a script, or else what people want to know of it. */
  void show(JsonNode answer, Runnable forPeople) {
    if (json) System.out.println(answer);
    else forPeople.run();
  }

  void change(String method, String path, Map<String, ?> body, String confirmation) {
    show(call(method, path, body), () -> System.out.println(Logging.oneLine(confirmation)));
  }

  void list(String path, Table table) {
    JsonNode rows = get(path);
    show(rows, () -> table.print(rows.values()));
  }

  private HttpRequest.Builder request(String path) {
    String basic = login.given().map(given -> given.user() + ":" + given.password()).orElse(null);
    String base = url;
    if (base == null) {
      RunningBroker own = ownBroker();
      base = own.httpUrl();
      if (basic == null) basic = Account.OWNER + ":" + own.token();
    } else if (!base.matches(
        "https?://([a-zA-Z0-9.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
      throw CommandException.usage(
          "--url cannot be '%s'. Write the HTTP port, as http://HOST:8161, and give any login with --user and --password-file."
              .formatted(Secrets.maskUrls(base)));
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base.replaceFirst("/+$", "") + "/api" + path))
            .timeout(ANSWER_TIMEOUT);
    // Without a challenge, the client hands over the broker's own explanation.
    request.header("X-Requested-With", "leto");
    request.header("Prefer", "respond-async");
    return basic == null
        ? request
        : request.header(
            "Authorization", "Basic " + Base64.getEncoder().encodeToString(basic.getBytes(UTF_8)));
  }

  private RunningBroker ownBroker() {
    try {
      RunningBroker broker = instance.get().running();
      if (!broker.httpUrl().isEmpty()) return broker;
      throw CommandException.failed(
          "This broker's HTTP port is not open. Wait for its start, or set http.bind.");
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  private synchronized HttpClient client() {
    if (client == null)
      client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(CONNECT_TIMEOUT)
              .build();
    return client;
  }
}
