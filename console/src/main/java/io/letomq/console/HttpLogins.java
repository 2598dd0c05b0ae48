package io.letomq.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.SecuritySettings;
import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out who sent a request: by Basic authentication, by the console's cookie, or as anonymous.
 */
final class HttpLogins {
  private static final Logger AUDIT = LoggerFactory.getLogger(Management.AUDIT_LOGGER);
  private static final String BASIC = "Basic ";
  private static final int MAX_SESSIONS = 1000;
  private static final Duration SESSION_LIFE = Duration.ofHours(12);

  /**
   * The password is checked at each request, so changing it or removing the user ends the session.
   */
  private record Session(Credentials.Password login, LoginSource source, long openedAtNanos) {}

  private final Site.Context context;
  private final Map<String, Session> sessions =
      Collections.synchronizedMap(new LruMap<>(MAX_SESSIONS));

  HttpLogins(Site.Context context) {
    this.context = context;
  }

  /** Whether the request claims to come from a user. */
  boolean hasLogin(Request request) {
    return request.headers().contains("authorization") || sessions.containsKey(token(request));
  }

  CompletableFuture<Operator> identify(Request request) {
    String header = request.headers().get("authorization");
    if (header != null)
      return check(request, basic(request, header)).thenApply(login -> operator(request, login));
    String token = token(request);
    Session session = sessions.get(token);
    if (session != null && System.nanoTime() - session.openedAtNanos() < SESSION_LIFE.toNanos()) {
      // Straight to its source, so that nobody's guesses slow a session down.
      return session
          .source()
          .logIn(session.login(), request.remoteHost())
          .thenApply(
              answer -> {
                Optional<Accepted> login = accepted(answer);
                if (login.isEmpty()) sessions.remove(token);
                return login
                    .map(current -> operator(request, current))
                    .orElseThrow(() -> unknown(request, "The session has ended. Log in again."));
              });
    }
    return completedFuture(
        SecuritySettings.anonymousUser(context.node().currentConfig().security())
            .map(user -> new Operator(user, via(request)))
            .orElseThrow(
                () -> unknown(request, "This needs a login. Give a user name and password.")));
  }

  /** Refuses a user who may not look at this node, even if it is not live. */
  void checkMayLook(User user) {
    if (!context.node().mayLook(user))
      throw new HttpError(
          403,
          "User '%s' lacks the permission view. Give it to one of the user's roles in the security setting for '%s'."
              .formatted(user.name(), Broker.MANAGEMENT_ADDRESS));
  }

  CompletableFuture<Response> logIn(Request request, Credentials.Password login) {
    return check(request, login)
        .thenApplyAsync(
            accepted -> {
              String token = UUID.randomUUID().toString();
              sessions.put(token, new Session(login, accepted.source(), System.nanoTime()));
              AUDIT.info(
                  "User '{}' (http {}): log in", accepted.user().name(), request.remoteHost());
              return settingCookie(request, token, SESSION_LIFE);
            },
            request.executor());
  }

  Response logOut(Request request) {
    sessions.remove(token(request));
    return settingCookie(request, "", Duration.ZERO);
  }

  private CompletableFuture<Accepted> check(Request request, Credentials.Password login) {
    return context
        .logins()
        .logIn(login, request.remoteHost())
        .thenApply(HttpLogins::accepted)
        .thenApply(
            accepted -> {
              // Without the name, since people type their password there.
              if (accepted.isEmpty())
                AUDIT.warn("A login over http from {} failed", request.remoteHost());
              return accepted.orElseThrow(
                  () -> unknown(request, "The user name or password is wrong. Check both."));
            });
  }

  private static Optional<Accepted> accepted(LoginAnswer answer) {
    if (answer instanceof LoginAnswer.Unavailable)
      throw new HttpError(503, LoginAnswer.Unavailable.FOR_THE_CLIENT);
    return answer instanceof Accepted login ? Optional.of(login) : Optional.empty();
  }

  private static Operator operator(Request request, Accepted login) {
    return new Operator(login.user(), via(request), login);
  }

  private static String via(Request request) {
    return "http " + request.remoteHost();
  }

  private static Credentials.Password basic(Request request, String header) {
    HttpError malformed =
        unknown(request, "The Authorization header must be Basic, with a user name and password.");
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

  private Response settingCookie(Request request, String token, Duration life) {
    String cookie =
        "%s=%s; Max-Age=%s; HttpOnly; SameSite=Strict%s"
            .formatted(
                cookieName(request), token, life.toSeconds(), context.secure() ? "; Secure" : "");
    return Json.response(200, Map.of()).with(Map.of("set-cookie", cookie));
  }

  private static String token(Request request) {
    return ServerCookieDecoder.LAX.decode(request.headers().get("cookie", "")).stream()
        .filter(cookie -> cookie.name().equals(cookieName(request)))
        .map(Cookie::value)
        .findFirst()
        .orElse("");
  }

  /** Browsers share cookies among ports, and one machine may run several brokers. */
  private static String cookieName(Request request) {
    return "leto-session-" + request.headers().get("host", "").replaceAll("^.*:|\\D", "");
  }

  private static HttpError unknown(Request request, String text) {
    // The challenge would make a browser put its own dialog over the console's.
    return new HttpError(
        401,
        text,
        request.headers().contains("x-requested-with")
            ? Map.of()
            : Map.of("www-authenticate", "Basic realm=\"Leto\", charset=\"UTF-8\""));
  }
}
