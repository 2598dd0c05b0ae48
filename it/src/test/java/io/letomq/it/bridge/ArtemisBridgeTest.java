package io.letomq.it.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.embedded.Leto;
import io.letomq.it.bench.Artemis;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Relay;
import io.letomq.testkit.Scratch;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Bridges to and from a real Artemis, over a link that fails. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(WatchForLeaks.class)
class ArtemisBridgeTest {
  private final Scratch folder = new Scratch("bridge");
  private Artemis peer;
  private Relay pushing;
  private Relay pulling;
  private Leto broker;
  private Site artemis;
  private Site leto;

  @BeforeAll
  void start() throws Exception {
    peer = Artemis.untuned();
    peer.start();
    artemis = new Site(peer.port());
    pushing = new Relay(peer.port());
    pulling = new Relay(peer.port());
    broker =
        Embedded.start(
            folder.resolve("leto"),
            """
            addresses: [{name: news, multicast: [{name: news.copy}]}]
            address-settings:
              - {match: blocked.in, max-size-messages: 1, address-full-policy: BLOCK}
              - {match: full.in, max-size-messages: 1, address-full-policy: FAIL}
            bridges:
            """
                + Site.bridge("blocked", "blocked.in", pulling.port(), "direction: pull")
                + Site.bridge("full", "full.in", peer.port(), "direction: pull")
                + Site.bridge("up", "up.in", pushing.port(), "window: 100")
                + Site.bridge("news.copy", "news.in", peer.port(), "")
                + Site.bridge("down", "down.in", pulling.port(), "direction: pull, window: 100")
                + Site.bridge(
                    "kinds", "kinds.in", peer.port(), "direction: pull, filter: 'wanted'"));
    leto = new Site(broker.port());
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable part : new AutoCloseable[] {broker, pushing, pulling, peer, folder})
      if (part != null) part.close();
  }

  @Test
  void whatArtemisTookUnconfirmedIsNotDoubled() throws Exception {
    for (int from = 0; from < 900; from += 300) {
      leto.send("up", Site.numbers(from, from + 1));
      leto.awaitDepth("up", 0);
      pushing.loseReplies();
      leto.send(from == 0 ? Client.CORE : Client.AMQP, "up", Site.numbers(from + 1, from + 300));
      artemis.awaitMoreThan("up.in", from + 1);
      pushing.cut();
      pushing.heal();
    }
    leto.awaitDepth("up", 0);
    artemis.expect("up.in", Site.numbers(0, 900));
  }

  @Test
  void whatLetoTookUnconfirmedIsNotDoubled() throws Exception {
    int sent = 0;
    for (int cut = 0; cut < 4; cut++, sent += 20) {
      artemis.send("down", Site.numbers(sent, sent + 1));
      artemis.awaitDepth("down", 0);
      pulling.stallAfter(0);
      artemis.send(
          cut % 2 == 0 ? Client.CORE : Client.AMQP, "down", Site.numbers(sent + 1, sent + 20));
      leto.awaitMoreThan("down.in", sent + 1);
      pulling.cut();
    }
    artemis.awaitDepth("down", 0);
    leto.expect("down.in", Site.numbers(0, sent));
  }

  @Test
  void aMessageOutlastsMoreBrokenLinksThanArtemisAllowsAttempts() throws Exception {
    List<String> queues = List.of("blocked", "full");
    for (String queue : queues) artemis.send(queue, Site.numbers(0, 5));
    for (String queue : queues) leto.awaitDepth(queue + ".in", 1);
    for (int cut = 0; cut < 15; cut++) {
      pulling.cut();
      Thread.sleep(100);
      Wait.until("the pull", () -> artemis.consumers("blocked") == 1);
    }
    for (String queue : queues) leto.expect(queue + ".in", Site.numbers(0, 5));
    assertThat(artemis.depth("DLQ")).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"AMQP", "CORE"})
  void aPublicationIsKeptInArtemisQueueWithAllThatItHad(Client client) throws Exception {
    try (JMSContext from = leto.open(client);
        JMSContext to = artemis.open(client)) {
      assertCross(from, from.createTopic("news"), to.createConsumer(to.createQueue("news.in")));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AMQP", "CORE"})
  void aPullTakesWhatMatchesItsFilterWithAllThatItHad(Client client) throws Exception {
    try (JMSContext from = artemis.open(client);
        JMSContext to = leto.open(client)) {
      from.createProducer().send(from.createQueue("kinds"), "unwanted");
      assertCross(from, from.createQueue("kinds"), to.createConsumer(to.createQueue("kinds.in")));
    }
    artemis.expect("kinds", List.of("unwanted"));
  }

  private static void assertCross(JMSContext from, Destination destination, JMSConsumer consumer)
      throws JMSException {
    JMSProducer producer =
        from.createProducer().setProperty("wanted", true).setPriority(7).setTimeToLive(600_000);
    MapMessage sent = from.createMapMessage();
    sent.setInt("count", 3);
    producer.send(destination, sent);
    Message arrived = consumer.receive(Site.PATIENCE_MS);
    assertThat(((MapMessage) arrived).getInt("count")).isEqualTo(3);
    assertThat(arrived.getBooleanProperty("wanted")).isTrue();
    assertThat(arrived.getJMSPriority()).isEqualTo(7);
    assertThat(arrived.getJMSExpiration()).isEqualTo(sent.getJMSExpiration());

    byte[] large = Site.noise(3_000_000);
    producer.send(destination, large);
    assertThat(consumer.receiveBody(byte[].class, Site.PATIENCE_MS)).isEqualTo(large);
  }
}
