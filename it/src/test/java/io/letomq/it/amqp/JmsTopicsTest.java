package io.letomq.it.amqp;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Publish and subscribe, as the Jakarta Messaging specification promises it. */
public class JmsTopicsTest extends JmsFixture {
  private Topic topic;

  @BeforeEach
  void nameTopic() throws JMSException {
    topic = session.createTopic(name + ".topic");
  }

  @Test
  void everySubscriberGetsWhatIsPublishedWhileItListens() throws Exception {
    send(topic, "unheard");
    MessageConsumer early = newConsumer(topic);
    send(topic, "a");
    MessageConsumer late = newConsumer(topic);
    send(topic, "b", "c");
    expectOnly(early, "a", "b", "c");
    expectOnly(late, "b", "c");
  }

  @Test
  void aDurableSubscriptionCollectsMessagesWhileItsClientIsAway() throws Exception {
    try (Connection client = connectWithId(name)) {
      MessageConsumer consumer = client.createSession().createDurableConsumer(topic, "news");
      send(topic, "read", "unread");
      expect(consumer, "read");
    }
    send(topic, "missed");
    expectOnly(
        connectWithId(name).createSession().createDurableConsumer(topic, "news"),
        "unread",
        "missed");
  }

  @Test
  void durableSubscriptionsOutliveTheBrokerEachAtItsOwnPosition() throws Exception {
    connectWithId(name + "-idle").createSession().createDurableConsumer(topic, "news").close();
    Session busy = connectWithId(name + "-busy").createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = busy.createDurableConsumer(topic, "news");
    send(topic, "a", "b");
    expect(consumer, "a");
    busy.commit();

    killAndRestart();
    send(topic, "c");
    expectOnly(
        connectWithId(name + "-idle").createSession().createDurableConsumer(topic, "news"),
        "a",
        "b",
        "c");
    expectOnly(
        connectWithId(name + "-busy").createSession().createDurableConsumer(topic, "news"),
        "b",
        "c");
  }

  @Test
  void unsubscribingDiscardsTheSubscriptionAndItsMessages() throws Exception {
    try (Connection client = connectWithId(name)) {
      client.createSession().createDurableConsumer(topic, "news");
    }
    send(topic, "discarded");
    Session subscriber = connectWithId(name).createSession();
    subscriber.unsubscribe("news");
    assertThrows(InvalidDestinationException.class, () -> subscriber.unsubscribe("news"));
    send(topic, "unheard");
    expectNothing(subscriber.createDurableConsumer(topic, "news"));
  }

  @Test
  void changingTheSelectorStartsADurableSubscriptionAfresh() throws Exception {
    Session subscriber = connectWithId(name).createSession();
    subscriber.createDurableConsumer(topic, "news", "size > 1", false).close();
    send(topic, "old", Map.of("size", 9));
    MessageConsumer consumer = subscriber.createDurableConsumer(topic, "news", "size > 5", false);
    send(topic, "small", Map.of("size", 3));
    send(topic, "new", Map.of("size", 9));
    expectOnly(consumer, "new");
  }

  @Test
  void consumersOfASharedSubscriptionSplitItsMessages() throws Exception {
    assumeSharedSubscriptions();
    MessageConsumer first = newSession(Session.AUTO_ACKNOWLEDGE).createSharedConsumer(topic, name);
    MessageConsumer second = newSession(Session.AUTO_ACKNOWLEDGE).createSharedConsumer(topic, name);
    MessageConsumer outsider =
        newSession(Session.AUTO_ACKNOWLEDGE).createSharedConsumer(topic, name + "-other");
    send(topic, numbers(0, 20));
    assertEachOnce(numbers(0, 20), shares(20, first, second));
    expectOnly(outsider, numbers(0, 20));
  }

  @Test
  void aSharedSubscriptionLastsUntilItsLastConsumerLeaves() throws Exception {
    assumeSharedSubscriptions();
    MessageConsumer first = newSession(Session.AUTO_ACKNOWLEDGE).createSharedConsumer(topic, name);
    try (Connection last = connect()) {
      MessageConsumer second = last.createSession().createSharedConsumer(topic, name);
      first.close();
      send(topic, "read", "unread");
      expect(second, "read");
    }
    send(topic, "unheard");
    expectNothing(session.createSharedConsumer(topic, name));
  }

  @Test
  void aSharedDurableSubscriptionNeedsNoClientIdAndWaitsForItsConsumers() throws Exception {
    assumeSharedSubscriptions();
    try (Connection creator = connect()) {
      creator.createSession().createSharedDurableConsumer(topic, name);
    }
    send(topic, numbers(0, 10));
    MessageConsumer first =
        newSession(Session.AUTO_ACKNOWLEDGE).createSharedDurableConsumer(topic, name);
    MessageConsumer second =
        newSession(Session.AUTO_ACKNOWLEDGE).createSharedDurableConsumer(topic, name);
    send(topic, numbers(10, 20));
    assertEachOnce(numbers(0, 20), shares(20, first, second));
  }

  @Test
  void noLocalHidesWhatTheSameConnectionPublishes() throws Exception {
    Connection connection = connect();
    MessageConsumer consumer = connection.createSession().createConsumer(topic, null, true);
    send(connection.createSession(), topic, "mine");
    send(topic, "theirs");
    expectOnly(consumer, "theirs");
  }

  @Test
  void aClientIdIsRefusedWhileAnotherConnectionHasIt() throws Exception {
    try (Connection holder = connectWithId(name)) {
      assertThrows(InvalidClientIDException.class, () -> connectWithId(name));
      send(holder.createSession(), topic, "still connected");
    }
    connectWithId(name);
  }

  private void assumeSharedSubscriptions() {
    assumeTrue(client() != Client.OPENWIRE, "the ActiveMQ client has none");
  }
}
