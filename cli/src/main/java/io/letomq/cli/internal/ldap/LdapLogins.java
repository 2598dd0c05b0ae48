package io.letomq.cli.internal.ldap;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.cli.internal.identity.LoginWorkers;
import io.letomq.cli.internal.identity.RefusalLog;
import io.letomq.console.LruMap;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.Credentials.Password;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginAnswer.Unavailable;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Checks a login by searching for its user and binding as that. A connected user is only looked up
 * again, since a bind with a password that has been changed would count towards a lockout.
 */
public final class LdapLogins implements LoginSource, AutoCloseable {
  private static final int THREADS = 4;
  private static final int MAX_NAME_LENGTH = 256;
  private static final int MAX_REMEMBERED = 10_000;

  /** A wrong password goes the way of an unknown name, so that timing gives no names away. */
  private static final LoginAnswer NOT_LET_IN = new LoginAnswer.Abstained();

  private final Directory directory;
  private final Predicate<String> isLocalUser;
  private final long cacheMs;
  private final LoginWorkers logins = new LoginWorkers("leto-ldap-login", THREADS);
  private final LoginWorkers renewals = new LoginWorkers("leto-ldap-renewal", THREADS);
  private final RefusalLog log = new RefusalLog(LoggerFactory.getLogger(LdapLogins.class));

  /** The checks under way, and those that accepted their login within the cache time. */
  private final Map<Password, CompletableFuture<LoginAnswer>> cache = new ConcurrentHashMap<>();

  private final Map<String, Optional<User>> lastAnswers =
      Collections.synchronizedMap(new LruMap<>(MAX_REMEMBERED));

  /** Set for a moment after a failure, so that not every connected user tries a dead server. */
  private volatile @Nullable Unavailable outage;

  /** No user of the directory may have the name of a local one. */
  public LdapLogins(IdentityProvider ldap, Predicate<String> isLocalUser) {
    this.isLocalUser = isLocalUser;
    directory = new Directory(ldap, 2 * THREADS);
    cacheMs = ldap.get(LdapSettings.CACHE_TIME);
  }

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    if (!(credentials instanceof Password login) || !mayBeAsked(login))
      return completedFuture(NOT_LET_IN);
    CompletableFuture<LoginAnswer> outcome = new CompletableFuture<>();
    CompletableFuture<LoginAnswer> earlier = cache.putIfAbsent(login, outcome);
    if (earlier != null)
      return earlier.isDone() ? earlier.thenApply(LdapLogins::aged) : earlier.copy();
    logins
        .ask(() -> check(login.user(), login.password()))
        .exceptionally(failure -> new Unavailable(failure.toString()))
        .thenAccept(
            answer -> {
              if (answer instanceof Unavailable why)
                log.refused(host, "the directory could not be asked: " + why.reason());
              if (answer instanceof Accepted && cacheMs > 0)
                after(cacheMs, () -> cache.remove(login));
              else cache.remove(login);
              outcome.complete(answer);
            });
    return outcome.copy();
  }

  @Override
  public CompletableFuture<LoginAnswer> renew(Accepted login) {
    String typedName = ((Password) requireNonNull(login.credentials())).user();
    return renewals.ask(
        () -> {
          Unavailable known = outage;
          LoginAnswer answer = known == null ? check(typedName, null) : known;
          if (answer.equals(NOT_LET_IN)) lastAnswers.put(login.user().name(), Optional.empty());
          return answer;
        });
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    return lastAnswers.getOrDefault(earlier.name(), Optional.of(earlier));
  }

  @Override
  public void close() {
    logins.close();
    renewals.close();
    directory.close();
  }

  /** To a server, a bind without a password is an anonymous one, and succeeds. Some stop at NUL. */
  private static boolean mayBeAsked(Password login) {
    return !login.user().isBlank()
        && login.user().length() <= MAX_NAME_LENGTH
        && !login.password().isEmpty()
        && !(login.user() + login.password()).contains("\0");
  }

  private LoginAnswer check(String typedName, @Nullable String password) {
    try {
      Entry entry = directory.find(typedName).orElse(null);
      if (entry == null || (password != null && !directory.hasPassword(entry, password)))
        return NOT_LET_IN;
      User user = directory.user(entry, typedName);
      if (isLocalUser.test(user.name())) return NOT_LET_IN;
      lastAnswers.put(user.name(), Optional.of(user));
      return new Accepted(
          user, this, new Password(typedName, ""), Math.max(Accepted.BRIEFLY, cacheMs));
    } catch (LDAPException failure) {
      Unavailable answer = new Unavailable(describe(failure));
      if (!failure.getResultCode().isConnectionUsable()) {
        outage = answer;
        after(Accepted.BRIEFLY, () -> outage = null);
      }
      return answer;
    }
  }

  /** Or a login at the end of its time in the cache would keep its rights for twice that. */
  private static LoginAnswer aged(LoginAnswer cached) {
    return cached instanceof Accepted login
        ? new Accepted(login.user(), login.source(), login.credentials(), Accepted.BRIEFLY)
        : cached;
  }

  private static String describe(LDAPException failure) {
    // The library would quote the filter, and people type their password as their name.
    boolean late = failure.getResultCode().equals(ResultCode.TIMEOUT);

    return "%s (%s). Check the server, and security.ldap."
        .formatted(
            late ? "A server did not answer in time" : failure.getMessage(),
            failure.getResultCode().getName());
  }

  private static void after(long delayMs, Runnable task) {
    CompletableFuture.delayedExecutor(delayMs, MILLISECONDS, Runnable::run).execute(task);
  }
}
