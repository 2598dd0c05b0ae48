package io.letomq.cli.internal.users;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.console.LruMap;
import io.letomq.core.loop.Loop;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Asks the sources of logins in their order, until one does not abstain. */
public final class LoginPipeline implements LoginSource {
  private static final int MAX_REMEMBERED = 10_000;

  private final List<LoginSource> sources;
  private final LocalUsers local;

  /** By name, so that no other source speaks for a user whom its own has removed. */
  private final Map<String, LoginSource> acceptedBy =
      Collections.synchronizedMap(new LruMap<>(MAX_REMEMBERED));

  /** The local users also turn away a name that no source knows. */
  LoginPipeline(List<LoginSource> sources, LocalUsers local) {
    this.sources = sources;
    this.local = local;
  }

  /** Every source of a broker's logins. A new kind of login is added here. */
  public static LoginSource of(
      LocalUsers local, @Nullable LoginSource directory, @Nullable LoginSource tokens, Loop loop) {
    List<LoginSource> sources = new ArrayList<>(List.of(local));
    sources.addAll(PluginLogins.installed());
    // Last, so that everyone else still logs in while it is down.
    if (directory != null) sources.add(directory);
    // Logins that wait for a silent directory must not use up the turns of local users.
    Predicate<String> isApart = name -> directory != null && local.knows(name);
    LoginSource passwords = new LoginThrottle(new LoginPipeline(sources, local), isApart, loop);
    // Tokens cannot be guessed, and the throttle would take many from one host for guesses.
    return tokens == null ? passwords : new LoginPipeline(List.of(tokens, passwords), local);
  }

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    return askFrom(0, credentials, host);
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    LoginSource known = acceptedBy.get(earlier.name());
    if (known != null) return known.lookUp(earlier);
    return sources.stream().flatMap(source -> source.lookUp(earlier).stream()).findFirst();
  }

  private CompletableFuture<LoginAnswer> askFrom(int index, Credentials credentials, String host) {
    if (index == sources.size()) return local.rejectUnknown(credentials);
    return sources
        .get(index)
        .logIn(credentials, host)
        .thenCompose(
            answer -> {
              if (answer instanceof LoginAnswer.Accepted login)
                acceptedBy.put(login.user().name(), login.source());
              return answer instanceof LoginAnswer.Abstained
                  ? askFrom(index + 1, credentials, host)
                  : completedFuture(answer);
            });
  }
}
