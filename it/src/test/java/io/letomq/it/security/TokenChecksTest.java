package io.letomq.it.security;

import static io.letomq.it.security.TestIssuer.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.Base64;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.oauth2.sdk.AuthorizationSuccessResponse;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.oidc.TokenLogins;
import io.letomq.console.SingleSignOn;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginAnswer.Rejected;
import io.letomq.core.security.User;
import io.letomq.it.transport.Identity;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which tokens count, without a broker. */
class TokenChecksTest {
  private TestIssuer issuer;
  private TokenLogins source;

  @BeforeEach
  void start() throws Exception {
    issuer = new TestIssuer();
    source = source("audience: leto, roles-claim: realm_access.roles, issuer: " + issuer.url);
  }

  @AfterEach
  void stop() {
    source.close();
    issuer.close();
  }

  @Test
  void onlyATokenThatIsRightInEveryWayLogsIn() throws Exception {
    String valid = issuer.sign(issuer.claims());
    assertThat(((Accepted) logIn(valid)).user())
        .isEqualTo(new User("ann", Set.of("operators", "shop")));
    String[] parts = valid.split("\\.", -1);
    JWK publicKeyAsSecret =
        new OctetSequenceKey.Builder(issuer.key.toRSAKey().toPublicKey().getEncoded())
            .keyID("first")
            .build();
    for (String token :
        List.of(
            issuer.sign(issuer.claims().audience("other")),
            issuer.sign(issuer.claims().audience(List.of())),
            issuer.sign(issuer.claims().expirationTime(inSeconds(-1))),
            issuer.sign(issuer.claims().expirationTime(null)),
            issuer.sign(issuer.claims().notBeforeTime(inSeconds(600))),
            issuer.sign(issuer.claims().subject(null)),
            issuer.sign(issuer.claims().subject("local")),
            issuer.sign(issuer.claims().claim("padding", "x".repeat(40_000))),
            TestIssuer.sign(issuer.claims(), new RSAKeyGenerator(2048).keyID("first").generate()),
            TestIssuer.sign(issuer.claims(), publicKeyAsSecret),
            new PlainJWT(issuer.claims().build()).serialize(),
            parts[0]
                + "."
                + Base64URL.encode(issuer.claims().subject("bob").build().toString())
                + "."
                + parts[2],
            parts[0] + "." + Base64URL.encode("[".repeat(20_000)) + "." + parts[2],
            parts[0] + "." + parts[1] + "."))
      assertThat(logIn(token)).as(token).isEqualTo(new Rejected());
    for (String other :
        List.of(
            "a password", "eyes.on.me", issuer.sign(issuer.claims().issuer(issuer.url + "/other"))))
      assertThat(logIn(other)).isEqualTo(new LoginAnswer.Abstained());
    assertThat(issuer.keyRequests).hasValue(1);
  }

  @Test
  void aNewKeyWorksAtOnceAndUnknownKeysDoNotFloodTheIssuer() throws Exception {
    String old = issuer.sign(issuer.claims());
    assertThat(logIn(old)).isInstanceOf(Accepted.class);
    issuer.key = new ECKeyGenerator(Curve.P_256).keyID("second").generate();
    assertThat(logIn(issuer.sign(issuer.claims()))).isInstanceOf(Accepted.class);
    long began = System.nanoTime();
    assertThat(Stream.generate(() -> offer(old)).limit(200).toList())
        .allSatisfy(answer -> assertThat(answer.join()).isEqualTo(new Rejected()));
    assertThat((long) issuer.keyRequests.get())
        .isLessThanOrEqualTo(3 + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began));
  }

  @Test
  void knownKeysOutliveTheIssuer() throws Exception {
    assertThat(logIn(issuer.sign(issuer.claims()))).isInstanceOf(Accepted.class);
    issuer.close();
    JWK unknown = new ECKeyGenerator(Curve.P_256).keyID("second").generate();
    assertThat(logIn(TestIssuer.sign(issuer.claims(), unknown)))
        .isInstanceOf(LoginAnswer.Unavailable.class);
    assertThat(logIn(issuer.sign(issuer.claims().subject("bob")))).isInstanceOf(Accepted.class);
  }

  @Test
  void rolesComeFromAScopeOrFromAClaimWithDotsInItsName() {
    String token =
        issuer.sign(
            issuer.claims().claim("scope", "a b").claim("example.org/roles", List.of("a", "b", 7)));
    for (String claim : List.of("scope", "example.org/roles")) {
      source.close();
      source = source("audience: leto, roles-claim: %s, issuer: %s".formatted(claim, issuer.url));
      assertThat(((Accepted) logIn(token)).user().roles()).containsExactlyInAnyOrder("a", "b");
    }
  }

  @Test
  void anIssuerNeedsHttpsAndAnAudience() {
    assertThatThrownBy(() -> read("audience: leto, issuer: http://login.example.org"))
        .hasMessageContaining("https");
    assertThatThrownBy(() -> read("issuer: " + issuer.url)).hasMessageContaining("audience");
  }

  @Test
  void aPrivateAuthoritysIssuerSignsAConfidentialClientOn(@TempDir Path folder) throws Exception {
    Identity authority = Identity.of("authority", null);
    SSLContext tls = authority.trustedBy(Identity.of("issuer", authority));
    HttpsServer https = HttpsServer.create();
    https.setHttpsConfigurator(new HttpsConfigurator(tls));
    try (TestIssuer secure = new TestIssuer("https", https)) {
      String keys =
          "audience: leto, client-id: console, client-secret: hush, issuer: " + secure.url;
      source.close();
      source = source(keys);
      assertThat(logIn(secure.sign(secure.claims()))).isInstanceOf(LoginAnswer.Unavailable.class);

      source.close();
      source =
          source(keys + ", ca: " + Identity.pem(folder.resolve("ca"), authority.certificate()));
      SingleSignOn flow = source.codeFlow();
      URI callback = URI.create("http://127.0.0.1/login/callback");
      SingleSignOn.Redirect begun = flow.begin(callback, "127.0.0.1").join();
      HTTPRequest visit = new HTTPRequest(HTTPRequest.Method.GET, begun.location());
      visit.setSSLSocketFactory(tls.getSocketFactory());
      visit.setFollowRedirects(false);
      var back = AuthorizationSuccessResponse.parse(visit.send().getLocation());
      String code = back.getAuthorizationCode().getValue();
      assertThat(
              flow.finish(callback, begun.secrets(), back.getState().getValue(), code, "127.0.0.1")
                  .join())
          .isInstanceOf(Accepted.class);
      assertThat(secure.clientLogin).isEqualTo("Basic " + Base64.encode("console:hush"));
    }
  }

  private static Configuration read(String keys) {
    byte[] yaml = ("security: {oidc: {" + keys + "}}").getBytes(UTF_8);
    return Configuration.read("test", yaml, Path.of(""), Map.of());
  }

  private static TokenLogins source(String keys) {
    return new TokenLogins(read(keys).oidc().orElseThrow(), "local"::equals);
  }

  private CompletableFuture<LoginAnswer> offer(String token) {
    return source.logIn(new Credentials.Password("any", token), "127.0.0.1");
  }

  private LoginAnswer logIn(String token) {
    return offer(token).join();
  }
}
