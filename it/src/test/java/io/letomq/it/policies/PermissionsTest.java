package io.letomq.it.policies;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Roles and their permissions on addresses, through a JMS client. */
class PermissionsTest extends JmsFixture {
  private static final String CONFIGURATION =
      """
      security-settings:
        - match: "orders.#"
          permissions: {send: [shop], consume: [billing], browse: [audit]}
        - match: "orders.refunds.#"
          permissions: {send: [billing], consume: [shop]}
        - match: "scratch.#"
          permissions: {createAddress: [shop], createDurableQueue: [shop], send: [shop, billing], consume: [shop, billing]}
        - match: "news"
          permissions:
            createNonDurableQueue: [shop, billing]
            deleteNonDurableQueue: [shop, billing]
            createDurableQueue: [billing]
            send: [shop]
            consume: [shop, billing]
      addresses:
        - {name: orders.new, anycast: [{name: orders.new}]}
        - {name: orders.paid, anycast: [{name: orders.paid}]}
        - {name: orders.open, anycast: [{name: orders.open}]}
        - {name: orders.late, anycast: [{name: orders.late}]}
        - {name: orders.refunds.eu, anycast: [{name: orders.refunds.eu}]}
        - {name: news, multicast: []}
      """;

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.chosen()).yaml(CONFIGURATION);
  }

  @BeforeAll
  @Override
  protected void startBroker() throws Exception {
    broker = setup().create();
    for (String role : List.of("shop", "billing", "audit"))
      broker.addUser(role + "-user", role + "-secret", role);
    broker.start();
  }

  @Test
  void aClientWithoutCredentialsIsRefused() {
    assertRefused(() -> closedAfterTest(factory("", "").createConnection()).start());
  }

  @Test
  void onlyARoleWithTheSendPermissionSends() throws Exception {
    Queue orders = session.createQueue("orders.new");
    assertRefused(() -> send(as("billing"), orders, "refused"));
    send(as("shop"), orders, "allowed");
    expectOnly(as("billing").createConsumer(orders), "allowed");
  }

  @Test
  void aProducerWithoutADestinationIsCheckedOnEverySend() throws Exception {
    Session shop = as("shop");
    MessageProducer producer = shop.createProducer(null);
    producer.send(shop.createQueue("orders.late"), shop.createTextMessage("before"));
    assertRefused(
        () ->
            producer.send(
                shop.createQueue("orders.refunds.eu"), shop.createTextMessage("refused")));
    producer.send(shop.createQueue("orders.late"), shop.createTextMessage("after"));
    expectOnly(as("billing").createConsumer(session.createQueue("orders.late")), "before", "after");
  }

  @Test
  void onlyARoleWithTheConsumePermissionConsumes() throws Exception {
    Queue orders = session.createQueue("orders.paid");
    send(as("shop"), orders, "order");
    assertRefused(() -> as("shop").createConsumer(orders));
    assertRefused(() -> as("audit").createConsumer(orders));
    expectOnly(as("billing").createConsumer(orders), "order");
  }

  @Test
  void onlyARoleWithTheBrowsePermissionBrowses() throws Exception {
    Queue orders = session.createQueue("orders.open");
    send(as("shop"), orders, "order");
    assertRefused(() -> browse(as("shop"), orders, null));
    assertEquals(List.of("order"), browse(as("audit"), orders, null));
  }

  @Test
  void theClosestMatchDecidesAloneAndInheritsNothing() throws Exception {
    Queue refunds = session.createQueue("orders.refunds.eu");
    assertRefused(() -> send(as("shop"), refunds, "refused"));
    assertRefused(() -> send(session, refunds, "refused even to admin"));
    assertRefused(() -> browse(as("audit"), refunds, null));
    send(as("billing"), refunds, "refund");
    expectOnly(as("shop").createConsumer(refunds), "refund");
  }

  @Test
  void aQueueIsMadeOnDemandOnlyForARoleThatMayCreateIt() throws Exception {
    Session billing = as("billing");
    assertRefused(() -> billing.createConsumer(billing.createQueue("scratch.notes")));
    Session shop = as("shop");
    send(shop, shop.createQueue("scratch.notes"), "note");
    expectOnly(billing.createConsumer(billing.createQueue("scratch.notes")), "note");
  }

  @Test
  void aDurableSubscriptionNeedsItsOwnPermission() throws Exception {
    Topic news = session.createTopic("news");
    assertRefused(() -> as("shop").createSharedDurableConsumer(news, "refused"));
    MessageConsumer passing = as("shop").createConsumer(news);
    MessageConsumer durable = as("billing").createSharedDurableConsumer(news, "allowed");
    send(as("shop"), news, "headline");
    expect(passing, "headline");
    expect(durable, "headline");
  }

  /** A session of the user who has this one role. */
  private Session as(String role) throws JMSException {
    Connection connection =
        closedAfterTest(factory("", "").createConnection(role + "-user", role + "-secret"));
    connection.start();
    return connection.createSession();
  }

  private static void assertRefused(Executable action) {
    assertThrows(JMSSecurityException.class, action);
  }
}
