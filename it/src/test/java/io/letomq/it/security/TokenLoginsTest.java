package io.letomq.it.security;

import static io.letomq.it.security.TestIssuer.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Date;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;

/** The manual's broker, with the tokens of an issuer on loopback. */
class TokenLoginsTest {
  @TempDir static Path folder;
  private static TestIssuer issuer;
  private static BrokerProcess broker;
  private static String valid;
  private static String foreign;

  @BeforeAll
  static void start() throws Exception {
    issuer = new TestIssuer();
    String yaml = Recipe.with("oidc:").replace("https://login.example.org", issuer.url);
    broker =
        BrokerProcess.on(Store.NONE)
            .yaml(yaml)
            .javaOptions("-Xlog:class+load:file=" + folder.resolve("classes"))
            .start();
    valid = issuer.sign(issuer.claims().claim("padding", "x".repeat(9_000)));
    foreign = issuer.sign(issuer.claims().audience("other"));
  }

  @AfterAll
  static void stop() {
    try (BrokerProcess closing = broker) {
      issuer.close();
      assertThat(closing.output()).doesNotContain("eyJ", " ERROR ");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aJmsClientGivesItsTokenAsThePassword(Client client) throws Exception {
    ConnectionFactory factory = client.factory(broker.port(), "");
    send(factory, valid);
    assertThatThrownBy(() -> send(factory, foreign)).isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void soDoMqttAndStompClients() throws Exception {
    RawMqtt.login(broker.port(), "device").as("token", valid).connect().close();
    try (RawMqtt refused = RawMqtt.login(broker.port(), "device").as("token", foreign).attempt()) {
      assertThat(refused.connackCode()).isNotZero();
    }
    RawStomp.connect(broker.port(), "passcode:" + valid).close();
    try (RawStomp refused = new RawStomp(broker.port())) {
      assertThat(refused.offerLogin("passcode:" + foreign).expectError().header("message"))
          .isNotBlank();
    }
  }

  @Test
  void theApiTakesABearerTokenWithItsRolesAndLocalUsersStillLogIn() throws Exception {
    assertThat(bearing(valid, "/api/session").body()).contains("\"ann\"");
    assertThat(bearing(valid, "/api/queues").statusCode()).isEqualTo(200);
    String powerless = issuer.sign(issuer.claims().claim("realm_access", Map.of()));
    assertThat(bearing(powerless, "/api/queues").statusCode()).isEqualTo(403);
    String impostor = issuer.sign(issuer.claims().subject(BrokerProcess.USER));
    for (String token : new String[] {foreign, impostor, BrokerProcess.PASSWORD}) {
      HttpResponse<String> refusal = bearing(token, "/api/queues");
      assertThat(refusal.statusCode()).isEqualTo(401);
      assertThat(refusal.headers().firstValue("www-authenticate").orElseThrow())
          .contains("invalid_token");
    }
    assertThat(broker.send(broker.adminRequest("/api/queues")).statusCode()).isEqualTo(200);
  }

  @Test
  void aConnectionEndsWithItsTokenAndItsMessageReturns() throws Exception {
    try (RawStomp lasting = RawStomp.connect(broker.port(), "passcode:" + valid)) {
      lasting.send("held", "order", "destination-type:ANYCAST");
      Date end = new Date(inSeconds(5).getTime() / 1000 * 1000);
      String token = issuer.sign(issuer.claims().expirationTime(end));
      try (RawStomp brief = RawStomp.connect(broker.port(), "passcode:" + token)) {
        assertThat(brief.subscribe("held", "ack:client").message().text()).isEqualTo("order");
        assertThat(brief.expectError().header("message")).contains("token has expired");
        assertThat(new Date()).isAfterOrEqualTo(end);
      }
      assertThat(lasting.subscribe("held").message().text()).isEqualTo("order");
    }
  }

  @Test
  void aBrowserSignsOnAndLogsOut() {
    ChromeDriver browser = Browser.open();
    try {
      browser.get("http://localhost:" + broker.httpPort());
      By signOn = By.xpath("//button[.='Log in with single sign-on']");
      By logOut = By.xpath("//*[@id='account'][starts-with(., 'ann')]/button");
      Wait.until("the offer", () -> !browser.findElements(signOn).isEmpty());
      browser.findElement(signOn).click();
      Wait.until("the session", () -> !browser.findElements(logOut).isEmpty());
      browser.findElement(logOut).click();
      Wait.until("the login page", () -> !browser.findElements(signOn).isEmpty());
    } finally {
      browser.quit();
    }
  }

  @Test
  void aCodeCountsOnceAndOnlyInTheBrowserThatAskedForIt() throws Exception {
    HttpResponse<String> begun = broker.get("/login/oidc");
    String cookie = cookie(begun);
    String authorize = location(begun);
    assertThat(authorize)
        .contains("code_challenge_method=S256")
        .doesNotContain(cookie.substring(cookie.lastIndexOf('.') + 1));
    String callback = location(visit(authorize, ""));
    assertThat(visit(callback, "").statusCode()).isEqualTo(403);
    assertThat(visit(callback, cookie(broker.get("/login/oidc"))).statusCode()).isEqualTo(403);

    String session = cookie(visit(callback, cookie));
    assertThat(broker.send(broker.request("/api/queues").header("Cookie", session)).statusCode())
        .isEqualTo(200);
    assertThat(visit(callback, cookie).statusCode()).isEqualTo(403);
    for (String changed : new String[] {"nonce=", "code_challenge=", "client_id="}) {
      String stolen = location(visit(authorize.replace(changed, changed + "x"), ""));
      assertThat(visit(stolen, cookie).statusCode()).as(changed).isEqualTo(403);
    }
  }

  @Test
  void theLibraryOfWhatIsNotConfiguredIsNotLoaded() {
    assertThat(folder.resolve("classes"))
        .content()
        .contains("com.nimbusds")
        .doesNotContain("com.unboundid");
  }

  private static void send(ConnectionFactory factory, String token) throws JMSException {
    try (Connection connection = factory.createConnection("token", token)) {
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      session
          .createProducer(session.createQueue("orders"))
          .send(session.createTextMessage("order"));
    }
  }

  private static HttpResponse<String> bearing(String token, String path) throws Exception {
    return broker.send(broker.request(path).header("Authorization", "Bearer " + token));
  }

  private static HttpResponse<String> visit(String url, String cookie) throws Exception {
    return broker.send(HttpRequest.newBuilder(URI.create(url)).header("Cookie", cookie));
  }

  private static String location(HttpResponse<String> response) {
    return response.headers().firstValue("location").orElseThrow();
  }

  private static String cookie(HttpResponse<String> response) {
    return response.headers().firstValue("set-cookie").orElseThrow().split(";", 2)[0];
  }
}
