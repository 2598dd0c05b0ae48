package io.letomq.cli.internal.manage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.instance.LoginOptions;
import io.letomq.cli.internal.instance.RunFile;
import io.letomq.cli.internal.instance.RunningBroker;
import io.letomq.cli.internal.users.Account;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A mixin that calls the API of the instance's own broker, or of the one at a URL. */
@Command
public class ApiCaller {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(90);
  private static final Duration QUICK_ANSWER_TIMEOUT = Duration.ofSeconds(15);

  @Mixin private InstanceOption instance = new InstanceOption();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Another broker's HTTP port, as http://HOST:8161 or https://.")
  private @Nullable String url;

  @Mixin private LoginOptions login = new LoginOptions();

  private @Nullable HttpClient client;
  private boolean hinted;
  private Duration answerTimeout = ANSWER_TIMEOUT;

  /** For a command whose own options lead elsewhere: it calls this instance, as its owner. */
  public static ApiCaller of(InstanceOption instance) {
    ApiCaller caller = new ApiCaller();
    caller.instance = instance;
    return caller;
  }

  /** For questions that a broker answers from memory, unless it hangs. */
  public void expectQuickAnswers() {
    answerTimeout = QUICK_ANSWER_TIMEOUT;
  }

  /** Whether there is a broker to call, and not only a stopped instance. */
  public boolean hasBroker() throws IOException {
    return url != null || RunFile.read(instance.get()).isPresent();
  }

  /** Whether the broker may be on another machine. */
  public boolean isRemote() {
    return url != null;
  }

  public JsonNode get(String path) {
    return call("GET", path, Map.of());
  }

  public JsonNode call(String method, String path, Object body) {
    JsonNode answer =
        exchange(method, path, body, response -> JsonMapper.shared().readTree(response.body()));
    if (answer.has("hint") && !hinted) {
      System.err.println(answer.path("hint").asString());
      hinted = true;
    }
    return answer;
  }

  /** For an answer that is too large to hold. The caller closes its body. */
  public HttpResponse<InputStream> open(String method, String path) {
    return exchange(method, path, Map.of(), response -> response);
  }

  private <T> T exchange(
      String method, String path, Object body, Function<HttpResponse<InputStream>, T> reader) {
    HttpRequest request =
        request(path)
            .method(
                method,
                body.equals(Map.of())
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(
                        JsonMapper.shared().writeValueAsBytes(body)))
            .build();
    String broker = request.uri().getAuthority();
    try {
      HttpResponse<InputStream> response =
          client().send(request, HttpResponse.BodyHandlers.ofInputStream());
      if (response.statusCode() < 300) return reader.apply(response);
      String problem =
          JsonMapper.shared()
              .readTree(response.body())
              .path("error")
              .asString(broker + " answered with the status " + response.statusCode() + ".");
      throw response.statusCode() == 400
          ? CommandException.usage(problem)
          : CommandException.failed(problem);
    } catch (HttpTimeoutException silence) {
      throw CommandException.failed(
              "Leto's API at %s has not answered in time. The node may hang, or be out of reach."
                  .formatted(broker))
          .causedBy(silence);
    } catch (IOException | JacksonException | InterruptedException failure) {
      throw CommandException.failed(
              "No answer from Leto's API at %s (%s). Check that it is a running broker's HTTP port."
                  .formatted(broker, failure.getClass().getSimpleName()))
          .causedBy(failure);
    }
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
            .timeout(answerTimeout);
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
