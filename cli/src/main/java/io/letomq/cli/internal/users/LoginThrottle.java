package io.letomq.cli.internal.users;

import io.letomq.console.LruMap;
import io.letomq.core.loop.Loop;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the logins of one name from one host while its passwords keep being wrong, whatever
 * their protocol. The right password waits too, or a guesser would know from the first moment of
 * silence. A name that has not yet logged in from that host also passes its {@link HostThrottle}.
 * Nothing counts against a name alone, so nobody can lock a user out from another host.
 */
final class LoginThrottle implements LoginSource {
  private static final int FREE_FAILURES = 3;
  private static final int MAX_REMEMBERED = 10_000;
  private static final int MAX_NAME_LENGTH = 256;

  private static final class Streak {
    /**
     * By password, so that clients that reconnect together share a turn. They count as wrong until
     * they are known, or a burst would pass before its first answer.
     */
    final Map<String, CompletableFuture<LoginAnswer>> unchecked = new HashMap<>();

    int failures;
    long lastTurnNanos;
    String lastWrong = "";

    Streak(long nowNanos) {
      lastTurnNanos = nowNanos;
    }
  }

  private final LoginSource checker;
  private final Predicate<String> isApart;
  private final Loop loop;
  private final QuickDigest digest = new QuickDigest();

  // Guarded by this, as the streaks are. Guesses cannot push a familiar name out.
  private final Map<String, Streak> streaks = new LruMap<>(MAX_REMEMBERED);
  private final Map<String, Boolean> familiar = new LruMap<>(MAX_REMEMBERED);
  private final Map<String, HostThrottle> hosts = new LruMap<>(MAX_REMEMBERED);

  /** The names that are apart share no turns with the others of their host. */
  LoginThrottle(LoginSource checker, Predicate<String> isApart, Loop loop) {
    this.isApart = isApart;
    this.checker = checker;
    this.loop = loop;
  }

  /** Fails with LIMIT_EXCEEDED if its turn would be too far off. */
  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    // The owner's token cannot be guessed, and its commands must work during an attack.
    if (!(credentials instanceof Credentials.Password login) || login.user().equals(Account.OWNER))
      return checker.logIn(credentials, host);
    String name = login.user();
    String guesser = host + " " + name.substring(0, Math.min(MAX_NAME_LENGTH, name.length()));
    // The whole name, since two that begin alike must not share an answer.
    String attempt = digest.textOf(name.length() + " " + name + login.password());
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    CompletableFuture<LoginAnswer> outcome;
    long waitMs;
    synchronized (this) {
      Streak streak = streaks.computeIfAbsent(guesser, unused -> new Streak(loop.nanoTime()));
      CompletableFuture<LoginAnswer> same = streak.unchecked.get(attempt);
      if (same != null) return same.copy();
      waitMs = book(streak);
      if (waitMs > Backoff.LONGEST_WAIT_MS)
        return CompletableFuture.failedFuture(Backoff.refusal());
      HostThrottle throttle =
          familiar.get(guesser) != null
              ? null
              : hosts.computeIfAbsent(
                  isApart.test(name) ? host + " apart" : host, unused -> new HostThrottle(loop));
      // A client that keeps trying its outdated password is not guessing.
      boolean guess = !attempt.equals(streak.lastWrong);
      outcome =
          turn.thenCompose(due -> check(login, host, throttle, guess))
              .whenComplete((answer, failure) -> record(guesser, streak, attempt, answer));
      streak.unchecked.put(attempt, outcome);
    }
    if (waitMs == 0) turn.complete(true);
    else loop.execute(() -> loop.schedule(() -> turn.complete(true), waitMs));
    return outcome.copy();
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    return checker.lookUp(earlier);
  }

  private CompletableFuture<LoginAnswer> check(
      Credentials login, String host, @Nullable HostThrottle throttle, boolean guess) {
    if (throttle == null) return checker.logIn(login, host);
    BiConsumer<LoginAnswer, Throwable> leave =
        (answer, failure) -> throttle.leave(guess && !(answer instanceof LoginAnswer.Accepted));
    return throttle.enter().thenCompose(turn -> checker.logIn(login, host).whenComplete(leave));
  }

  /** Attempts made side by side wait one after the other. */
  private long book(Streak streak) {
    long nowNanos = loop.nanoTime();
    if (nowNanos - streak.lastTurnNanos > Backoff.FORGIVEN_AFTER_NANOS) streak.failures = 0;
    long gapMs = Backoff.gapMs(streak.failures + streak.unchecked.size() - FREE_FAILURES);
    long waitMs =
        gapMs == 0
            ? 0
            : gapMs + Math.max(0, TimeUnit.NANOSECONDS.toMillis(streak.lastTurnNanos - nowNanos));
    if (waitMs <= Backoff.LONGEST_WAIT_MS)
      streak.lastTurnNanos = nowNanos + TimeUnit.MILLISECONDS.toNanos(waitMs);
    return waitMs;
  }

  private synchronized void record(
      String guesser, Streak streak, String attempt, @Nullable LoginAnswer answer) {
    streak.unchecked.remove(attempt);
    if (answer instanceof LoginAnswer.Accepted) {
      streaks.remove(guesser, streak);
      familiar.put(guesser, true);
      return;
    }
    // A check may fail just because the password is wrong, so that counts too.
    streak.failures++;
    if (answer != null) streak.lastWrong = attempt;
  }
}
