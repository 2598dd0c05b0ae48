package io.letomq.cli.internal.oidc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.nimbusds.jose.Header;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.cli.internal.identity.LoginWorkers;
import io.letomq.cli.internal.identity.RefusalLog;
import io.letomq.console.SingleSignOn;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.Credentials.Password;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.transport.Failures;
import java.text.ParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Takes a password that is a JWT of the issuer. The token names the user, whatever the login says.
 */
public final class TokenLogins implements LoginSource, AutoCloseable {
  private static final int MAX_TOKEN_LENGTH = 32 << 10;
  private static final Pattern JWT = Pattern.compile("ey[\\w-]++\\.[\\w-]++\\.[\\w-]*+");

  /** For a fresh token from an issuer whose clock is ahead. The end of a token is exact. */
  private static final int CLOCK_SKEW_SECONDS = 10;

  /** A timer does not follow a correction of the date, so none is set for longer. */
  private static final long LONGEST_TIMER_MS = 60_000;

  private final IdentityProvider oidc;
  private final Predicate<String> isLocalUser;
  private final Issuer issuer;
  private final LoginWorkers workers = new LoginWorkers("leto-oidc-token", 2);
  private final LoginWorkers exchanges = new LoginWorkers("leto-oidc-code", 4);
  private final RefusalLog log = new RefusalLog(LoggerFactory.getLogger(TokenLogins.class));

  /** No token may name a local user. */
  public TokenLogins(IdentityProvider oidc, Predicate<String> isLocalUser) {
    this.oidc = oidc;
    this.isLocalUser = isLocalUser;
    issuer = new Issuer(oidc);
  }

  /** The way for a browser to get a token. */
  public SingleSignOn codeFlow() {
    return new CodeFlow(oidc, oidc.tlsSockets(), issuer, this, exchanges);
  }

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    if (!(credentials instanceof Password login) || !isToken(login.password()))
      return completedFuture(new LoginAnswer.Abstained());
    return check(login.password(), oidc.get(OidcSettings.AUDIENCE), Map.of(), host);
  }

  @Override
  public CompletableFuture<LoginAnswer> renew(Accepted login) {
    long endMs = Long.parseLong(((Password) requireNonNull(login.credentials())).password());
    return completedFuture(
        lookUp(login.user())
            .map(user -> acceptUntil(user, endMs))
            .orElseGet(LoginAnswer.Rejected::new));
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    return Optional.of(earlier).filter(user -> !isLocalUser.test(user.name()));
  }

  @Override
  public void close() {
    workers.close();
    exchanges.close();
    issuer.close();
  }

  /**
   * Checks a token. It abstains from one of another issuer, which a plug-in may know.
   *
   * @param demanded claims that it must have, with their values
   */
  CompletableFuture<LoginAnswer> check(
      String text, String audience, Map<String, String> demanded, String host) {
    if (text.length() > MAX_TOKEN_LENGTH)
      return completedFuture(reject(host, "its token is longer than " + MAX_TOKEN_LENGTH));
    SignedJWT token;
    try {
      token = SignedJWT.parse(text);
      String claimed = token.getJWTClaimsSet().getIssuer();
      if (!oidc.get(OidcSettings.ISSUER).equals(claimed)) {
        log.refused(host, "its token is not from security.oidc.issuer, but from " + claimed);
        return completedFuture(new LoginAnswer.Abstained());
      }
    } catch (ParseException | RuntimeException malformed) {
      return completedFuture(reject(host, "its token is not a signed JWT"));
    }
    JWSAlgorithm algorithm = token.getHeader().getAlgorithm();
    // With a shared-secret algorithm, the public key would be all that a forger needs.
    if (!JWSAlgorithm.Family.RSA.contains(algorithm) && !JWSAlgorithm.Family.EC.contains(algorithm))
      return completedFuture(reject(host, "its token is signed with neither RSA nor ECDSA"));
    return issuer
        .keysFor(new JWKSelector(JWKMatcher.forJWSHeader(token.getHeader())))
        .thenCompose(keys -> workers.ask(() -> verify(token, keys, audience, demanded, host)))
        .exceptionally(failure -> unavailable(host, failure));
  }

  LoginAnswer reject(String host, String reason) {
    log.refused(host, reason);
    return new LoginAnswer.Rejected();
  }

  LoginAnswer unavailable(String host, Throwable failure) {
    String reason =
        "the issuer could not be asked: %s. Check it, and security.oidc."
            .formatted(Failures.unwrap(failure));
    log.refused(host, reason);
    return new LoginAnswer.Unavailable(reason);
  }

  /** A password may have a token's shape by chance, but not its header. */
  private static boolean isToken(String password) {
    if (!JWT.matcher(password).matches()) return false;
    try {
      Header.parse(new Base64URL(password.substring(0, password.indexOf('.'))));
      return true;
    } catch (ParseException | RuntimeException noHeader) {
      return false;
    }
  }

  private LoginAnswer verify(
      SignedJWT token, JWKSet keys, String audience, Map<String, String> demanded, String host) {
    JWTClaimsSet.Builder exact = new JWTClaimsSet.Builder();
    demanded.forEach(exact::claim);
    var claimsCheck =
        new DefaultJWTClaimsVerifier<SecurityContext>(audience, exact.build(), Set.of("exp"));
    claimsCheck.setMaxClockSkew(CLOCK_SKEW_SECONDS);
    var processor = new DefaultJWTProcessor<SecurityContext>();
    processor.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT,
            new JOSEObjectType("at+jwt"),
            new JOSEObjectType("application/at+jwt"),
            null));
    processor.setJWSKeySelector(
        new JWSVerificationKeySelector<>(
            token.getHeader().getAlgorithm(), new ImmutableJWKSet<>(keys)));
    processor.setJWTClaimsSetVerifier(claimsCheck);
    try {
      return admit(processor.process(token, null), host);
    } catch (BadJOSEException | JOSEException invalid) {
      return reject(host, "its token is not valid: " + invalid.getMessage());
    }
  }

  @SuppressWarnings("JavaUtilDate") // The library's type.
  private LoginAnswer admit(JWTClaimsSet claims, String host) {
    String userClaim = oidc.get(OidcSettings.USER_CLAIM);
    if (!(claim(claims.getClaims(), userClaim) instanceof String name) || name.isBlank())
      return reject(host, "its token has no text in the user-claim, " + userClaim);
    if (isLocalUser.test(name))
      return reject(host, "its token names '%s', who is a local user".formatted(name));
    User user =
        oidc.user(name, roles(claim(claims.getClaims(), oidc.get(OidcSettings.ROLES_CLAIM))));
    LoginAnswer answer = acceptUntil(user, claims.getExpirationTime().getTime());
    return answer instanceof Accepted ? answer : reject(host, "its token has expired");
  }

  /** A renewal needs only the token's end, so that is kept in place of the token. */
  private LoginAnswer acceptUntil(User user, long endMs) {
    long leftMs = endMs - System.currentTimeMillis();
    if (leftMs <= 0) return new LoginAnswer.Rejected();
    Password end = new Password(user.name(), String.valueOf(endMs));
    return new Accepted(user, this, end, Math.min(leftMs, LONGEST_TIMER_MS));
  }

  /** A name may itself have dots, as a URL or a client's id does. */
  private static @Nullable Object claim(Map<?, ?> object, String path) {
    if (object.containsKey(path)) return object.get(path);
    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
      if (object.get(path.substring(0, dot)) instanceof Map<?, ?> inner)
        return claim(inner, path.substring(dot + 1));
    }
    return null;
  }

  /** A list, or one text. Only a scope has spaces between its names. */
  private List<String> roles(@Nullable Object claim) {
    if (claim instanceof List<?> list)
      return list.stream().filter(String.class::isInstance).map(String.class::cast).toList();
    if (!(claim instanceof String text)) return List.of();
    return Set.of("scope", "scp").contains(oidc.get(OidcSettings.ROLES_CLAIM))
        ? List.of(text.split(" "))
        : List.of(text);
  }
}
