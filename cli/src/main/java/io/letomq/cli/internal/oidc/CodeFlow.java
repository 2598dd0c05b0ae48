package io.letomq.cli.internal.oidc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenErrorResponse;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.cli.internal.identity.LoginWorkers;
import io.letomq.console.SingleSignOn;
import io.letomq.core.security.LoginAnswer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;

/**
 * The authorization code flow with PKCE. The browser keeps the state, the nonce and the verifier,
 * so a login that is only begun costs the broker no memory.
 */
record CodeFlow(
    IdentityProvider oidc,
    SSLSocketFactory tls,
    Issuer issuer,
    TokenLogins tokens,
    LoginWorkers workers)
    implements SingleSignOn {
  private static final Pattern SECRETS =
      Pattern.compile("(?<state>[\\w-]{43})\\.(?<nonce>[\\w-]{43})\\.(?<verifier>[\\w-]{43})");

  @Override
  public Optional<String> consoleUrl() {
    return Optional.of(oidc.get(OidcSettings.CONSOLE_URL)).filter(url -> !url.isEmpty());
  }

  @Override
  public CompletableFuture<Redirect> begin(URI callback, String host) {
    return issuer
        .published()
        .thenApply(published -> redirect(published, callback))
        .whenComplete(
            (redirect, failure) -> {
              if (failure != null) tokens.unavailable(host, failure);
            });
  }

  @Override
  public CompletableFuture<LoginAnswer> finish(
      URI callback, String secrets, String state, String code, String host) {
    Matcher kept = SECRETS.matcher(secrets);
    // Otherwise a foreign page could log this browser in as someone else.
    if (!kept.matches() || !kept.group("state").equals(state))
      return completedFuture(
          tokens.reject(host, "this browser did not begin it, or took too long"));
    if (code.isBlank()) return completedFuture(tokens.reject(host, "the issuer gave it no code"));
    var grant =
        new AuthorizationCodeGrant(
            new AuthorizationCode(code), callback, new CodeVerifier(kept.group("verifier")));
    String nonce = kept.group("nonce");
    return issuer
        .published()
        .thenCompose(published -> workers.ask(() -> redeem(published, grant, nonce, host)))
        .exceptionally(failure -> tokens.unavailable(host, failure));
  }

  private String clientId() {
    String own = oidc.get(OidcSettings.CLIENT_ID);
    return own.isBlank() ? oidc.get(OidcSettings.AUDIENCE) : own;
  }

  private Redirect redirect(Issuer.Published published, URI callback) {
    State state = new State();
    Nonce nonce = new Nonce();
    CodeVerifier verifier = new CodeVerifier();
    Scope scope = new Scope("openid");
    oidc.get(OidcSettings.SCOPES).forEach(scope::add);
    try {
      return new Redirect(
          new AuthenticationRequest.Builder(
                  ResponseType.CODE, scope, new ClientID(clientId()), callback)
              .endpointURI(Issuer.endpoint(published.discovery(), "authorization_endpoint"))
              .state(state)
              .nonce(nonce)
              .codeChallenge(verifier, CodeChallengeMethod.S256)
              .build()
              .toURI(),
          String.join(".", state.getValue(), nonce.getValue(), verifier.getValue()));
    } catch (IOException noEndpoint) {
      throw new UncheckedIOException(noEndpoint);
    }
  }

  private LoginAnswer redeem(
      Issuer.Published published, AuthorizationCodeGrant grant, String nonce, String host) {
    try {
      HTTPResponse answer = post(Issuer.endpoint(published.discovery(), "token_endpoint"), grant);
      if (answer.getStatusCode() >= 500)
        throw new IOException("its token endpoint answered " + answer.getStatusCode());
      if (!answer.indicatesSuccess())
        return tokens.reject(
            host,
            "the issuer did not take its code: "
                + TokenErrorResponse.parse(answer).getErrorObject().getCode());
      if (!(answer.getBodyAsJSONObject().get("id_token") instanceof String idToken))
        return tokens.reject(host, "the issuer gave no ID token for its code");
      return tokens.check(idToken, clientId(), Map.of("nonce", nonce), host).join();
    } catch (IOException failure) {
      return tokens.unavailable(host, failure);
    } catch (ParseException malformed) {
      // Its own message may quote a token.
      return tokens.unavailable(host, new IOException("its token endpoint did not answer in JSON"));
    }
  }

  private HTTPResponse post(URI endpoint, AuthorizationCodeGrant grant) throws IOException {
    ClientID client = new ClientID(clientId());
    String secret = oidc.get(OidcSettings.CLIENT_SECRET);
    TokenRequest.Builder request =
        secret.isEmpty()
            ? new TokenRequest.Builder(endpoint, client, grant)
            : new TokenRequest.Builder(
                endpoint, new ClientSecretBasic(client, new Secret(secret)), grant);
    HTTPRequest http = request.build().toHTTPRequest();
    http.setConnectTimeout(Issuer.TIMEOUT_MS);
    http.setReadTimeout(Issuer.TIMEOUT_MS);
    http.setFollowRedirects(false);
    http.setSSLSocketFactory(tls);
    return http.send();
  }
}
