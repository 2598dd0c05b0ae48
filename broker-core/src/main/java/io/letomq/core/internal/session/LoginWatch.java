package io.letomq.core.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.internal.routing.Actor;
import io.letomq.core.loop.Loop;
import io.letomq.core.security.Authenticator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.User;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks every login that is in use again each second, so that rights follow a user who is removed
 * or given other roles. Actors with the same credentials share one check. Owned by the loop.
 */
public final class LoginWatch {
  private static final Logger LOG = LoggerFactory.getLogger(LoginWatch.class);
  private static final long PERIOD_MS = 1_000;
  private static final long PATIENCE_SECONDS = 30;

  private final Loop loop;
  private final Authenticator authenticator;
  private final BooleanSupplier serving;
  private final Map<Object, Login> logins = new HashMap<>();

  LoginWatch(Loop loop, Authenticator authenticator, BooleanSupplier serving) {
    this.loop = loop;
    this.authenticator = authenticator;
    this.serving = serving;
  }

  /**
   * Keeps the actor's roles current, and runs the review whenever its rights may have changed.
   *
   * @return ends that
   */
  public Runnable watch(Actor actor, Runnable review) {
    User user = actor.user();
    if (user == null) return () -> {};
    Credentials credentials = actor.credentials();
    // Without credentials, as for a will, there is only the user to go by.
    Login login =
        logins.computeIfAbsent(
            credentials == null ? user : credentials, key -> new Login(key, user, credentials));
    login.reviews.put(actor, review);
    login.uniform &= login.user.equals(user);
    return () -> login.leave(actor);
  }

  /** The security settings have changed. */
  public void reviewAll() {
    for (Login login : List.copyOf(logins.values())) {
      if (login.credentials instanceof Credentials.Anonymous) login.check();
      List.copyOf(login.reviews.values()).forEach(Runnable::run);
    }
  }

  private final class Login {
    final Map<Actor, Runnable> reviews = new LinkedHashMap<>(2);
    final @Nullable Credentials credentials;
    private final Object key;
    private Loop.Timer timer = loop.schedule(this::check, PERIOD_MS);
    private boolean failing;
    User user;

    /** Whether every actor has {@link #user}, so that an answer which repeats it costs nothing. */
    boolean uniform = true;

    Login(Object key, User user, @Nullable Credentials credentials) {
      this.key = key;
      this.user = user;
      this.credentials = credentials;
    }

    void leave(Actor actor) {
      if (reviews.remove(actor) == null || !reviews.isEmpty()) return;
      timer.cancel();
      logins.remove(key);
    }

    void check() {
      // Within a future, a plug-in that throws cannot halt the engine.
      completedFuture(user)
          .thenCompose(this::ask)
          .thenApply(Objects::requireNonNull)
          .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
          .whenCompleteAsync(this::answered, loop);
    }

    private CompletableFuture<Optional<User>> ask(User known) {
      return credentials == null
          ? completedFuture(authenticator.lookUp(known))
          : authenticator.recheck(credentials);
    }

    private void answered(Optional<User> answer, @Nullable Throwable failure) {
      if (reviews.isEmpty() || !serving.getAsBoolean()) return;
      timer.cancel();
      timer = loop.schedule(this::check, PERIOD_MS);
      // A directory that is down must not disconnect everyone.
      if (failure != null && !failing)
        LOG.warn("User '{}' keeps its rights until it can be checked again", user.name(), failure);
      failing = failure != null;
      if (!failing && !(uniform && answer.equals(Optional.of(user)))) apply(answer);
    }

    private void apply(Optional<User> answer) {
      user = answer.orElse(user);
      uniform = answer.isPresent();
      for (Map.Entry<Actor, Runnable> entry : new LinkedHashMap<>(reviews).entrySet()) {
        Actor actor = entry.getKey();
        answer
            .filter(current -> current.name().equals(actor.userName()))
            .ifPresentOrElse(current -> actor.setRoles(current.roles()), actor::revoke);
        entry.getValue().run();
      }
    }
  }
}
