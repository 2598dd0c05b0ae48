package io.letomq.it.harness;

import jakarta.jms.ConnectionFactory;
import java.time.Duration;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** The JMS clients: Qpid JMS, the Artemis client and the ActiveMQ client. */
public enum Client {
  AMQP,
  CORE,
  OPENWIRE;

  /** A factory with URL options in this client's own dialect. */
  public ConnectionFactory factory(int port, String options) {
    String address = "://127.0.0.1:" + port + (options.isEmpty() ? "" : "?" + options);
    return switch (this) {
      case AMQP -> new JmsConnectionFactory("amqp" + address);
      case CORE -> new ActiveMQConnectionFactory("tcp" + address);
      case OPENWIRE -> {
        var factory = new org.apache.activemq.ActiveMQConnectionFactory("tcp" + address);
        factory.setTrustAllPackages(true);
        yield factory;
      }
    };
  }

  /** A factory whose connections wait no longer than this for an answer, and never reconnect. */
  public ConnectionFactory factory(int port, Duration patience) {
    String options =
        switch (this) {
          case AMQP ->
              "jms.connectTimeout=%1$d&jms.sendTimeout=%1$d&jms.requestTimeout=%1$d"
                  + "&amqp.idleTimeout=%1$d&jms.closeTimeout=2000&jms.receiveLocalOnly=true";
          case CORE ->
              "callTimeout=%1$d&connectionTTL=%1$d&clientFailureCheckPeriod=1000"
                  + "&confirmationWindowSize=1048576";
          case OPENWIRE ->
              "jms.connectResponseTimeout=%1$d&jms.sendTimeout=%1$d&jms.closeTimeout=2000"
                  + "&wireFormat.maxInactivityDuration=%1$d";
        };
    return factory(port, options.formatted(patience.toMillis()));
  }
}
