package io.letomq.cli.internal.users;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.console.LruMap;
import io.letomq.core.plugin.PluginException;
import io.letomq.core.plugin.PluginGuard;
import io.letomq.core.security.Authenticator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.RecheckingAuthenticator;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.transport.Failures;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An {@link Authenticator} as a source of logins. A connection's password is never shown to it
 * twice: it may work only once, or count against the account after it has been changed.
 */
final class PluginLogins implements LoginSource {
  private static final Logger LOG = LoggerFactory.getLogger(PluginLogins.class);
  private static final int MAX_REMEMBERED = 10_000;

  /** Within an acceptor's default handshake-timeout, so that the client hears why. */
  private static final Duration DEADLINE = Duration.ofSeconds(8);

  private final Authenticator plugin;
  private final PluginGuard guard;
  private final Map<String, Optional<User>> lastAnswers =
      Collections.synchronizedMap(new LruMap<>(MAX_REMEMBERED));

  PluginLogins(Authenticator plugin, Duration deadline) {
    this.plugin = plugin;
    guard = new PluginGuard(nameOf(plugin.getClass()), deadline);
  }

  /** Those in lib/. One that cannot be made keeps the broker from starting. */
  static List<LoginSource> installed() {
    return ServiceLoader.load(Authenticator.class, Authenticator.class.getClassLoader()).stream()
        .map(PluginLogins::load)
        .toList();
  }

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    return ask(() -> plugin.authenticate(credentials, host))
        .exceptionally(
            failure -> {
              Throwable named = Failures.unwrap(failure);
              if (named.getCause() instanceof BrokerException refusal) throw refusal;
              LOG.error("A login from {} could not be checked", host, named);
              return unavailable(named);
            });
  }

  @Override
  public CompletableFuture<LoginAnswer> renew(Accepted login) {
    return ask(() -> ((RecheckingAuthenticator) plugin).recheck(login.user()))
        .thenApply(
            answer -> {
              if (!(answer instanceof Accepted))
                lastAnswers.put(login.user().name(), Optional.empty());
              return answer;
            })
        .exceptionally(PluginLogins::unavailable);
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    return lastAnswers.getOrDefault(earlier.name(), Optional.of(earlier));
  }

  private CompletableFuture<LoginAnswer> ask(Supplier<CompletableFuture<Optional<User>>> question) {
    return guard.ask(() -> question.get().thenApply(this::answer));
  }

  /** Empty does not tell a wrong password from a name that the next source may know. */
  private LoginAnswer answer(Optional<User> found) {
    if (found.isEmpty()) return new LoginAnswer.Abstained();
    if (found.get().name() == null) throw new IllegalArgumentException("its user has no name");
    lastAnswers.put(found.get().name(), found);
    long validMs = plugin instanceof RecheckingAuthenticator ? Accepted.BRIEFLY : Accepted.FOREVER;
    return new Accepted(found.get(), this, null, validMs);
  }

  private static LoginAnswer unavailable(Throwable failure) {
    return new LoginAnswer.Unavailable(String.valueOf(Failures.unwrap(failure).getMessage()));
  }

  private static LoginSource load(ServiceLoader.Provider<Authenticator> provider) {
    try {
      PluginGuard guard = new PluginGuard(nameOf(provider.type()), PluginGuard.START_DEADLINE);
      return new PluginLogins(guard.await(provider::get), DEADLINE);
    } catch (PluginException failure) {
      throw CommandException.failed(failure.getMessage() + ". Mend it, or take it out of lib/.")
          .causedBy(failure);
    }
  }

  private static String nameOf(Class<?> type) {
    return "The authenticator " + type.getName();
  }
}
