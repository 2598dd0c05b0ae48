package io.letomq.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.operations.ApiClient;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console of a broker that loses a neighbour. */
class ConsoleClusterTest {
  @RegisterExtension final Browser browser = new Browser();

  @Test
  void aLostMemberAndABridgeAreShownAndForgettingTakesOnlyWhatWasCounted() throws Exception {
    try (BrokerProcess office = BrokerProcess.on(Store.NONE).yaml(Members.yaml("")).start();
        BrokerProcess shop =
            BrokerProcess.on(Store.POSTGRES)
                .yaml(Members.yaml(Members.listing(IntStream.of(office.port()))))
                .yaml(
                    "bridges: [{name: out, queue-name: ExpiryQueue, forwarding-address: x, url: 'amqp://127.0.0.1:%d', user: %s, password: %s}]"
                        .formatted(office.port(), BrokerProcess.USER, BrokerProcess.PASSWORD))
                .start()) {
      try (Connection connection = office.connect(Client.AMQP)) {
        Session session = connection.createSession();
        session.createSharedDurableConsumer(session.createTopic("memos"), "office");
        Members.awaitConsumers(shop, 1);
      }
      browser.logIn(shop);
      browser.refreshOften();
      browser.find("//dd[@class='good'][.='Connected']");
      office.kill();
      browser.find("//dd[@class='bad'][.='1 unreachable']");
      browser.find("//dd[@class='bad'][.='2 down']");

      browser.go("cluster");
      browser.find("//button[.='Forget…']");
      send(shop, 1);
      browser.press("//button[.='Forget…']");
      browser.awaitText("Of the 1 message waiting");
      send(shop, 40);
      browser.press("//dialog//button[.='Forget']");
      browser.awaitText("Of the 41 messages waiting");
      assertThat(new ApiClient(shop).get("/members")).hasSize(1);
      browser.press("//dialog//button[.='Forget']");
      browser.awaitText("41 with nowhere to go");
    }
  }

  private static void send(BrokerProcess broker, int count) throws JMSException {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createTopic("memos"));
      for (int n = 0; n < count; n++) producer.send(session.createTextMessage("memo"));
      session.commit();
    }
  }
}
