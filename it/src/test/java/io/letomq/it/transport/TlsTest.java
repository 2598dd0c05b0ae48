package io.letomq.it.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.*;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import jakarta.jms.*;
import java.security.cert.Certificate;
import javax.net.ssl.SSLSocket;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS from PEM files and from key stores, certificates as logins, and renewal. */
class TlsTest extends JmsFixture {
  private final Scratch files = new Scratch("tls");
  private final int pemPort = Ports.free();
  private final int storePort = Ports.free();
  private final int passwordPort = Ports.free();
  private Identity authority;
  private Identity server;

  @Override
  protected Setup setup() throws Exception {
    authority = Identity.of("authority", null);
    server = Identity.of("broker", authority);
    return BrokerProcess.on(Store.NONE)
        .acceptor(
            "{name: pem, url: 'tcp://127.0.0.1:%d', tls: {certificate: '%s', key: '%s', client-ca: '%s', reload-period: 100ms}}"
                .formatted(
                    pemPort,
                    Identity.pem(files.resolve("tls.crt"), server.certificate()),
                    Identity.pem(files.resolve("tls.key"), server.key()),
                    Identity.pem(files.resolve("ca.crt"), authority.certificate())))
        .acceptor(
            ("{name: store, url: 'tcp://127.0.0.1:%d', tls: {key-store: '%s', key-store-password: %4$s,"
                    + " trust-store: '%3$s', trust-store-password: %4$s, client-certificates: required}}")
                .formatted(
                    storePort,
                    server.keyStore(files.resolve("tls.p12")),
                    authority.keyStore(files.resolve("trust.p12")),
                    Identity.STORE_PASSWORD))
        .acceptor(
            "{name: both, url: 'tcp://127.0.0.1:%d', tls: {certificate: '%s', key: '%s', client-ca: '%s', certificate-login: false}}"
                .formatted(
                    passwordPort,
                    files.resolve("tls.crt"),
                    files.resolve("tls.key"),
                    files.resolve("ca.crt")));
  }

  @AfterAll
  void removeFiles() {
    files.close();
  }

  private JmsConnectionFactory over(String scheme, int port, Identity client) throws Exception {
    var factory = new JmsConnectionFactory(scheme + "://127.0.0.1:" + port);
    factory.setSslContext(authority.trustedBy(client));
    return factory;
  }

  private void assertWorks(Connection connection) throws JMSException {
    closedAfterTest(connection).start();
    Session secured = connection.createSession();
    String text = "x".repeat(200_000);
    send(secured, queue, text);
    expect(secured.createConsumer(queue), text);
    secured.close();
  }

  private Certificate served() throws Exception {
    try (var socket =
        (SSLSocket)
            authority.trustedBy(null).getSocketFactory().createSocket("127.0.0.1", pemPort)) {
      return socket.getSession().getPeerCertificates()[0];
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"amqps", "amqpwss"})
  void aPasswordLogsInOverTls(String scheme) throws Exception {
    assertWorks(connect(over(scheme, pemPort, null)));
  }

  @Test
  void aCertificateLogsInAsItsCommonName() throws Exception {
    Identity admin = Identity.of(BrokerProcess.USER, authority);
    assertWorks(over("amqps", pemPort, admin).createConnection());
    assertWorks(over("amqps", storePort, admin).createConnection());
  }

  @Test
  void aCertificateOfAnUnknownUserOrAnotherAuthorityIsNoLogin() throws Exception {
    Identity stranger = Identity.of("stranger", authority);
    assertThatThrownBy(() -> over("amqps", pemPort, stranger).createConnection().start())
        .isInstanceOf(JMSSecurityException.class);
    Identity foreign = Identity.of(BrokerProcess.USER, Identity.of("authority", null));
    assertThatThrownBy(() -> over("amqps", pemPort, foreign).createConnection().start())
        .isInstanceOf(JMSException.class);
  }

  @Test
  void withoutCertificateLoginAPasswordIsNeededToo() throws Exception {
    Identity admin = Identity.of(BrokerProcess.USER, authority);
    assertThatThrownBy(() -> over("amqps", passwordPort, admin).createConnection().start())
        .isInstanceOf(JMSSecurityException.class);
    assertWorks(connect(over("amqps", passwordPort, admin)));
  }

  @Test
  void aRequiredCertificateCannotBeReplacedByAPassword() {
    assertThatThrownBy(() -> connect(over("amqps", storePort, null)))
        .isInstanceOf(JMSException.class);
  }

  @Test
  void aRenewalAppliesOnceBothFilesFitAndDisturbsNobody() throws Exception {
    Connection earlier = connect(over("amqps", pemPort, null));
    Identity renewed = Identity.of("broker", authority);
    Identity.pem(files.resolve("tls.crt"), renewed.certificate());
    broker.awaitOutput("no private key that belongs to its certificate");
    assertThat(served()).isEqualTo(server.certificate());
    Identity.pem(files.resolve("tls.key"), renewed.key());
    Wait.until("the renewed certificate", () -> served().equals(renewed.certificate()));
    assertWorks(earlier);
  }
}
