package io.letomq.it.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.oauth2.sdk.pkce.CodeChallenge;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** An OpenID Connect issuer on loopback, at which every browser is logged in as ann. */
final class TestIssuer implements AutoCloseable {
  final String url;
  volatile String clientLogin;
  final AtomicInteger keyRequests = new AtomicInteger();
  volatile JWK key = new RSAKeyGenerator(2048).keyID("first").generate();

  private final HttpServer server;
  private final Map<String, Map<String, List<String>>> requestsByCode = new ConcurrentHashMap<>();

  TestIssuer() throws IOException, JOSEException {
    this("http", HttpServer.create());
  }

  TestIssuer(String scheme, HttpServer server) throws IOException, JOSEException {
    this.server = server;
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    url = scheme + "://127.0.0.1:" + server.getAddress().getPort();
    server.createContext(
        "/.well-known/openid-configuration",
        exchange ->
            answer(
                exchange,
                200,
                Map.of(
                    "issuer", url,
                    "jwks_uri", url + "/keys",
                    "authorization_endpoint", url + "/authorize",
                    "token_endpoint", url + "/token")));
    server.createContext(
        "/keys",
        exchange -> {
          keyRequests.incrementAndGet();
          answer(exchange, 200, new JWKSet(key).toJSONObject());
        });
    server.createContext("/authorize", this::authorize);
    server.createContext("/token", this::redeem);
    server.start();
  }

  static Date inSeconds(long seconds) {
    return new Date(System.currentTimeMillis() + 1000 * seconds);
  }

  /** Those of a valid token. */
  JWTClaimsSet.Builder claims() {
    return new JWTClaimsSet.Builder()
        .issuer(url)
        .subject("ann")
        .audience(List.of("other", "leto"))
        .expirationTime(inSeconds(3600))
        .claim("realm_access", Map.of("roles", List.of("operators", "shop")));
  }

  String sign(JWTClaimsSet.Builder claims) {
    return sign(claims, key);
  }

  static String sign(JWTClaimsSet.Builder claims, JWK key) {
    JWSAlgorithm algorithm =
        switch (key.getKeyType().getValue()) {
          case "RSA" -> JWSAlgorithm.RS256;
          case "EC" -> JWSAlgorithm.ES256;
          default -> JWSAlgorithm.HS256;
        };
    var token =
        new SignedJWT(
            new JWSHeader.Builder(algorithm).keyID(key.getKeyID()).build(), claims.build());
    try {
      token.sign(new DefaultJWSSignerFactory().createJWSSigner(key));
    } catch (JOSEException failure) {
      throw new IllegalStateException(failure);
    }
    return token.serialize();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void authorize(HttpExchange exchange) throws IOException {
    Map<String, List<String>> request =
        URLUtils.parseParameters(exchange.getRequestURI().getRawQuery());
    String code = UUID.randomUUID().toString();
    requestsByCode.put(code, request);
    exchange
        .getResponseHeaders()
        .set(
            "Location",
            request.get("redirect_uri").get(0)
                + "?code="
                + code
                + "&state="
                + request.get("state").get(0));
    answer(exchange, 302, Map.of());
  }

  private void redeem(HttpExchange exchange) throws IOException {
    clientLogin = exchange.getRequestHeaders().getFirst("Authorization");
    Map<String, List<String>> form =
        URLUtils.parseParameters(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    Map<String, List<String>> request = requestsByCode.remove(form.get("code").get(0));
    String challenge =
        CodeChallenge.compute(
                CodeChallengeMethod.S256, new CodeVerifier(form.get("code_verifier").get(0)))
            .getValue();
    if (request == null
        || !request.get("code_challenge").equals(List.of(challenge))
        || !request.get("redirect_uri").equals(form.get("redirect_uri"))) {
      answer(exchange, 400, Map.of("error", "invalid_grant"));
      return;
    }
    String idToken =
        sign(
            claims()
                .audience(request.get("client_id"))
                .claim("nonce", request.get("nonce").get(0)));
    answer(
        exchange,
        200,
        Map.of("token_type", "Bearer", "access_token", "opaque", "id_token", idToken));
  }

  private static void answer(HttpExchange exchange, int status, Map<String, ?> json)
      throws IOException {
    byte[] body = JSONObjectUtils.toJSONString(json).getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
