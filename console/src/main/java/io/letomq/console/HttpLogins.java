package io.letomq.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.node.Node;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.SecuritySettings;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out who sent a request: by Basic authentication, by a bearer token, by the console's
 * cookie, or as anonymous.
 */
final class HttpLogins {
  private static final Logger AUDIT = LoggerFactory.getLogger(Management.AUDIT_LOGGER);
  private static final String BASIC = "Basic ";
  private static final String BEARER = "Bearer ";
  private static final String COOKIE = "leto-session";
  private static final String STRICT = "SameSite=Strict";
  private static final int MAX_SESSIONS = 1000;
  private static final Duration SESSION_LIFE = Duration.ofHours(12);

  /**
   * It is checked at each request, given the host. So it ends with its password, its user or its
   * token.
   */
  private record Session(
      Function<String, CompletableFuture<LoginAnswer>> check, long openedAtNanos) {}

  private final Site.Context context;
  private final Cookies cookies;
  private final Map<String, Session> sessions =
      Collections.synchronizedMap(new LruMap<>(MAX_SESSIONS));

  HttpLogins(Site.Context context) {
    this.context = context;
    cookies = new Cookies(context.secure());
  }

  /** Whether the request claims to come from a user. */
  boolean hasLogin(Request request) {
    return request.headers().contains("authorization") || sessions.containsKey(token(request));
  }

  CompletableFuture<Operator> identify(Request request) {
    String header = request.headers().get("authorization");
    if (header != null)
      return check(request, credentials(request, header))
          .thenApply(login -> operator(request, login));
    String token = token(request);
    Session session = sessions.get(token);
    if (session != null && System.nanoTime() - session.openedAtNanos() < SESSION_LIFE.toNanos()) {
      // Straight to its source, so that nobody's guesses slow a session down.
      return session
          .check()
          .apply(request.remoteHost())
          .thenApply(
              answer -> {
                Accepted login = accepted(answer);
                if (login != null) return operator(request, login);
                // A shared user's session outlasts the moment in which the node reads its users.
                if (isGoingLive()) throw HttpError.notLive(context.node());
                sessions.remove(token);
                throw unknown(request, "The session has ended. Log in again.");
              });
    }
    return completedFuture(
        SecuritySettings.anonymousUser(context.node().currentConfig().security())
            .map(user -> new Operator(user, via(request)))
            .orElseThrow(
                () -> unknown(request, "This needs a login. Give a user name and password.")));
  }

  /** Refuses a user who may not look at this node, even if it is not live. */
  Operator checkMayLook(Operator operator) {
    if (context.node().mayLook(operator.user())) return operator;
    throw new HttpError(
        403,
        "User '%s' lacks the permission view. Give it to one of the user's roles in the security setting for '%s'."
            .formatted(operator.user().name(), Broker.MANAGEMENT_ADDRESS));
  }

  CompletableFuture<Response> logIn(Request request, Credentials.Password login) {
    return check(request, login)
        .thenApplyAsync(
            accepted ->
                open(request, accepted, host -> accepted.source().logIn(login, host), STRICT),
            request.executor())
        .thenApply(cookie -> Json.response(200, Map.of()).with(cookie));
  }

  /**
   * Returns the header that begins a session for a browser that has signed on elsewhere.
   *
   * @param apiPath where the cookie of a login with a password applies, so that a logout ends both
   */
  Map<String, String> openSignedOn(Request request, Accepted login, String apiPath) {
    return open(request, login, host -> login.source().renew(login), STRICT + "; Path=" + apiPath);
  }

  Response logOut(Request request) {
    sessions.remove(token(request));
    return Json.response(200, Map.of())
        .with(cookies.header(request, COOKIE, "", Duration.ZERO, STRICT));
  }

  private Map<String, String> open(
      Request request,
      Accepted login,
      Function<String, CompletableFuture<LoginAnswer>> check,
      String cookieAttributes) {
    // The new cookie replaces the old one, whose session no logout could then end.
    sessions.remove(token(request));
    String token = UUID.randomUUID().toString();
    sessions.put(token, new Session(check, System.nanoTime()));
    AUDIT.info("User '{}' (http {}): log in", login.user().name(), request.remoteHost());
    return cookies.header(request, COOKIE, token, SESSION_LIFE, cookieAttributes);
  }

  private CompletableFuture<Accepted> check(Request request, Credentials.Password login) {
    return context
        .logins()
        .logIn(login, request.remoteHost())
        .thenApply(
            answer -> {
              Accepted accepted = accepted(answer);
              if (accepted != null) return accepted;
              // Without the name, since people type their password there.
              AUDIT.warn("A login over http from {} failed", request.remoteHost());
              throw unknown(request, whyRefused(request));
            });
  }

  private boolean isGoingLive() {
    return context.node().engine().isPresent() && context.node().role() != Node.Role.LIVE;
  }

  private String whyRefused(Request request) {
    if (hasBearer(request)) return "The token has expired, or is not valid here. Get a new one.";
    return context.node().knowsStoredUsers()
        ? "The user name or password is wrong. Check both."
        : "This login is not in users.yaml, and this node cannot check shared users now. "
            + context.node().storeWarning().orElse("It is starting. Try again shortly.");
  }

  private static @Nullable Accepted accepted(LoginAnswer answer) {
    if (answer instanceof LoginAnswer.Unavailable)
      throw new HttpError(503, LoginAnswer.Unavailable.FOR_THE_CLIENT);
    return answer instanceof Accepted login ? login : null;
  }

  private static Operator operator(Request request, Accepted login) {
    return new Operator(login.user(), via(request), login);
  }

  private static String via(Request request) {
    return "http " + request.remoteHost();
  }

  private static boolean hasBearer(Request request) {
    String header = request.headers().get("authorization", "");
    return header.regionMatches(true, 0, BEARER, 0, BEARER.length());
  }

  /** A token is a password that needs no name, as it is for the messaging protocols. */
  private static Credentials.Password credentials(Request request, String header) {
    if (hasBearer(request))
      return new Credentials.Password("", header.substring(BEARER.length()).strip());
    HttpError malformed =
        unknown(
            request,
            "The Authorization header must be Basic, with a user name and password, or Bearer, with a token.");
    if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) throw malformed;
    String[] parts;
    try {
      parts =
          new String(Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8)
              .split(":", 2);
    } catch (IllegalArgumentException notBase64) {
      throw malformed;
    }
    if (parts.length < 2) throw malformed;
    return new Credentials.Password(parts[0], parts[1]);
  }

  private static String token(Request request) {
    return Cookies.value(request, COOKIE);
  }

  private static HttpError unknown(Request request, String text) {
    // The challenge would make a browser put its own dialog over the console's.
    if (request.headers().contains("x-requested-with")) return new HttpError(401, text);
    String challenge =
        hasBearer(request)
            ? "Bearer realm=\"Leto\", error=\"invalid_token\""
            : "Basic realm=\"Leto\", charset=\"UTF-8\"";
    return new HttpError(401, text, Map.of("www-authenticate", challenge));
  }
}
