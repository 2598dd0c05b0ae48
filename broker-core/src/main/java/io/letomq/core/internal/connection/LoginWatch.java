package io.letomq.core.internal.connection;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.loop.Loop;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Renews every login that is in use when its time is up, so that rights follow a user who is
 * removed or given other roles. Actors with equal logins share one check. Owned by the loop.
 */
public final class LoginWatch {
  private static final Logger LOG = LoggerFactory.getLogger(LoginWatch.class);

  private final Loop loop;
  private final LoginSource loginSource;
  private final BooleanSupplier serving;
  private final Map<Object, Login> logins = new HashMap<>();

  LoginWatch(Loop loop, LoginSource loginSource, BooleanSupplier serving) {
    this.loop = loop;
    this.loginSource = loginSource;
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
    Accepted accepted = actor.login();
    // Without a login, as for a will, there is only the user to go by.
    Login login =
        logins.computeIfAbsent(
            accepted == null ? user : accepted, key -> new Login(key, user, accepted));
    login.reviews.put(actor, review);
    login.uniform &= login.user.equals(user);
    return () -> login.leave(actor);
  }

  /** The security settings have changed. */
  public void reviewAll() {
    for (Login login : List.copyOf(logins.values())) {
      if (login.isAnonymous()) login.check();
      List.copyOf(login.reviews.values()).forEach(Runnable::run);
    }
  }

  private final class Login {
    final Map<Actor, Runnable> reviews = new LinkedHashMap<>(2);
    private final Object key;
    private @Nullable Accepted accepted;
    private Loop.Timer timer = () -> {};
    private boolean failing;
    User user;

    /** Whether every actor has {@link #user}, so that an answer which repeats it costs nothing. */
    boolean uniform = true;

    Login(Object key, User user, @Nullable Accepted accepted) {
      this.key = key;
      this.user = user;
      this.accepted = accepted;
      checkWhenDue();
    }

    boolean isAnonymous() {
      return accepted != null && accepted.credentials() instanceof Credentials.Anonymous;
    }

    void leave(Actor actor) {
      if (reviews.remove(actor) == null || !reviews.isEmpty()) return;
      timer.cancel();
      logins.remove(key);
    }

    void check() {
      if (accepted != null)
        accepted.source().renew(accepted).whenCompleteAsync(this::answered, loop);
      else if (serving.getAsBoolean()) settle(loginSource.lookUp(user));
    }

    private void answered(LoginAnswer answer, @Nullable Throwable failure) {
      if (reviews.isEmpty() || !serving.getAsBoolean()) return;
      boolean failedBefore = failing;
      failing = failure != null || answer instanceof LoginAnswer.Unavailable;
      if (failing) {
        // A directory that is down must not disconnect everyone.
        if (!failedBefore)
          LOG.warn(
              "User '{}' keeps its rights until it can be checked again: {}",
              user.name(),
              answer instanceof LoginAnswer.Unavailable why ? why.reason() : failure);
        checkWhenDue();
      } else if (answer instanceof Accepted renewed) {
        accepted = renewed;
        settle(Optional.of(renewed.user()));
      } else settle(Optional.empty());
    }

    private void checkWhenDue() {
      timer.cancel();
      long dueMs = accepted == null || failing ? Accepted.BRIEFLY : accepted.validMs();
      if (dueMs != Accepted.FOREVER) timer = loop.schedule(this::check, dueMs);
    }

    private void settle(Optional<User> answer) {
      checkWhenDue();
      if (!(uniform && answer.equals(Optional.of(user)))) apply(answer);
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
