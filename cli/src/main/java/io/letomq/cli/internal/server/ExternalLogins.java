package io.letomq.cli.internal.server;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.ldap.LdapLogins;
import io.letomq.cli.internal.oidc.TokenLogins;
import io.letomq.cli.internal.users.LocalUsers;
import io.letomq.cli.internal.users.LoginPipeline;
import io.letomq.console.SingleSignOn;
import io.letomq.core.loop.Loop;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The directory and the issuer that a configuration names. Without them, it loads nothing. */
final class ExternalLogins implements AutoCloseable {
  private final LocalUsers local;
  private final @Nullable LdapLogins directory;
  private final @Nullable TokenLogins tokens;

  ExternalLogins(Configuration config, LocalUsers local) {
    this.local = local;
    Predicate<String> taken = name -> local.knows(name) || name.equals(User.ANONYMOUS);
    directory = config.ldap().map(ldap -> new LdapLogins(ldap, taken)).orElse(null);
    tokens = config.oidc().map(oidc -> new TokenLogins(oidc, taken)).orElse(null);
  }

  /** All of the broker's logins. */
  LoginSource pipeline(Loop loop) {
    return LoginPipeline.of(local, directory, tokens, loop);
  }

  @Nullable SingleSignOn singleSignOn() {
    return tokens == null ? null : tokens.codeFlow();
  }

  @Override
  public void close() {
    if (directory != null) directory.close();
    if (tokens != null) tokens.close();
  }
}
