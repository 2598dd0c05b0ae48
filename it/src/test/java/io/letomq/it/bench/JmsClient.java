package io.letomq.it.bench;

import io.letomq.it.harness.Client;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Session;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** The JMS clients, each set up the same way for either broker. */
enum JmsClient {
  /**
   * Qpid JMS waits for the outcome of a persistent send by default. It treats DUPS_OK as AUTO, so
   * only CLIENT_ACKNOWLEDGE batches. A receive that times out would drain the link, but for
   * receiveLocalOnly.
   */
  AMQP(
      "jms.receiveLocalOnly=true&jms.requestTimeout=120000&jms.validatePropertyNames=false",
      "",
      Session.CLIENT_ACKNOWLEDGE),

  /**
   * Without a confirmation window the Artemis client calls a CompletionListener before the broker
   * has answered, and its stock producer window holds some 50 messages. CLIENT_ACKNOWLEDGE would
   * block on a commit.
   */
  CORE(
      "blockOnDurableSend=true&callTimeout=120000",
      "&confirmationWindowSize=2097152&producerWindowSize=2097152",
      Session.DUPS_OK_ACKNOWLEDGE),
  /** The ActiveMQ client, on its defaults. On a queue it treats DUPS_OK as AUTO. */
  OPENWIRE("", "", Session.CLIENT_ACKNOWLEDGE);

  /** The session mode in which this client acknowledges many messages at a time without waiting. */
  final int batchedAcknowledge;

  private final String options;
  private final String pipelining;

  JmsClient(String options, String pipelining, int batchedAcknowledge) {
    this.options = options;
    this.pipelining = pipelining;
    this.batchedAcknowledge = batchedAcknowledge;
  }

  JmsClient other() {
    return this == AMQP ? CORE : AMQP;
  }

  ConnectionFactory factory(int port, boolean pipelined) {
    return Client.valueOf(name()).factory(port, options(pipelined));
  }

  ConnectionFactory factory(TlsAcceptor tls, boolean pipelined) {
    if (this == OPENWIRE) return openWireFactory(tls);

    String url =
        this == AMQP
            ? "amqps://127.0.0.1:%d?%s&transport.trustStoreLocation=%s&transport.trustStorePassword=%s"
            : "tcp://127.0.0.1:%d?%s&sslEnabled=true&trustStorePath=%s&trustStorePassword=%s";
    url = url.formatted(tls.port(), options(pipelined), tls.keyStore(), TlsAcceptor.PASSWORD);
    return this == AMQP ? new JmsConnectionFactory(url) : new ActiveMQConnectionFactory(url);
  }

  private static ConnectionFactory openWireFactory(TlsAcceptor tls) {
    var factory = new ActiveMQSslConnectionFactory("ssl://127.0.0.1:" + tls.port());
    try {
      factory.setTrustStore(tls.keyStore().toString());
    } catch (Exception unreadable) {
      throw new IllegalStateException(unreadable);
    }
    factory.setTrustStorePassword(TlsAcceptor.PASSWORD);
    return factory;
  }

  private String options(boolean pipelined) {
    return pipelined ? options + pipelining : options;
  }
}
