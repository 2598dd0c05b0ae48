package io.letomq.it.amqp;

import static io.letomq.it.amqp.RawAmqp.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.JmsFixture;
import jakarta.jms.Topic;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnknownDescribedType;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.messaging.TerminusDurability;
import org.apache.qpid.proton.amqp.messaging.TerminusExpiryPolicy;
import org.apache.qpid.proton.amqp.transport.Role;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the broker's attach confirms is what happens. */
class AttachTest extends JmsFixture {
  private static final Symbol COPY = Symbol.valueOf("copy");
  private static final Symbol MOVE = Symbol.valueOf("move");

  private RawAmqp client;

  @BeforeEach
  void connectRaw() throws IOException {
    client = closedAfterTest(new RawAmqp(broker.port())).start();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesFromASubscriptionLeaveItsMessages(boolean namesTopic) throws Exception {
    Topic subscription = session.createTopic(name + "::" + name + "-audit");
    session.createConsumer(subscription).close();
    send(session.createTopic(name), "kept");
    Source answer =
        attach(
            subscription.getTopicName(),
            source -> {
              source.setDistributionMode(COPY);
              if (namesTopic) source.setCapabilities(Symbol.valueOf("topic"));
            });
    assertThat((Object) answer.getDistributionMode()).isEqualTo(COPY);
    assertThat(acceptOne(0)).isEqualTo("kept");
    client.detach(0, true);
    assertHolds(subscription, "kept");
  }

  @Test
  void aDurableReceiverOnANewNameIsASubscription() throws Exception {
    Source answer = attach(name, AttachTest::asDurableReceiver);
    assertThat(answer.getDurable()).isEqualTo(TerminusDurability.CONFIGURATION);
    assertThat(answer.getExpiryPolicy()).isEqualTo(TerminusExpiryPolicy.NEVER);
    send(session.createTopic(name), "first");
    assertThat(acceptOne(0)).isEqualTo("first");
    client.detach(0, false);
    send(session.createTopic(name), "second");
    attach(name, AttachTest::asDurableReceiver);
    assertThat(acceptOne(1)).isEqualTo("second");
  }

  @Test
  void aDurableReceiverOnAQueueConsumesAndIsToldSo() throws Exception {
    send(queue, "taken");
    Source answer = attach(name, AttachTest::asDurableReceiver);
    assertThat((Object) answer.getDistributionMode()).isEqualTo(MOVE);
    assertThat(answer.getDurable()).isEqualTo(TerminusDurability.NONE);
    assertThat(acceptOne(0)).isEqualTo("taken");
    client.detach(0, true);
    assertEmpty(queue);
  }

  @Test
  void aDurableSourceWithWildcardsIsASubscription() throws Exception {
    attach(name + ".#", source -> source.setDurable(TerminusDurability.CONFIGURATION));
    client.detach(0, false);
    send(session.createTopic(name + ".a"), "kept");
    attach(name + ".#", source -> source.setDurable(TerminusDurability.CONFIGURATION));
    assertThat(acceptOne(0)).isEqualTo("kept");
  }

  @Test
  void whatDoesNotApplyIsNotConfirmed() throws Exception {
    Symbol noLocal = Symbol.valueOf("apache.org:no-local-filter:list");
    Source source =
        attach(
            name,
            asked -> {
              asked.setExpiryPolicy(TerminusExpiryPolicy.NEVER);
              asked.setTimeout(uint(60));
              asked.setDistributionMode(Symbol.valueOf("scatter"));
              asked.setFilter(Map.of(noLocal, new UnknownDescribedType(noLocal, "")));
              asked.setOutcomes(Symbol.valueOf("example:postponed"));
              asked.setCapabilities(
                  Symbol.valueOf("queue"), Symbol.valueOf("shared"), Symbol.valueOf("ordered"));
            });
    assertThat(source.getExpiryPolicy()).isEqualTo(TerminusExpiryPolicy.LINK_DETACH);
    assertThat(source.getTimeout()).isEqualTo(uint(0));
    assertThat((Object) source.getDistributionMode()).isEqualTo(MOVE);
    assertThat((Object) source.getFilter()).isNull();
    assertThat(source.getOutcomes()).hasSize(4).contains(Accepted.DESCRIPTOR_SYMBOL);
    assertThat(((Modified) source.getDefaultOutcome()).getDeliveryFailed()).isTrue();
    assertThat(source.getCapabilities()).containsExactly(Symbol.valueOf("queue"));

    Target asked = target(name);
    asked.setDurable(TerminusDurability.UNSETTLED_STATE);
    asked.setCapabilities(Symbol.valueOf("ordered"));
    Target target =
        (Target) client.attach(1, Role.SENDER, attach -> attach.setTarget(asked)).getTarget();
    assertThat(target.getDurable()).isEqualTo(TerminusDurability.NONE);
    assertThat(target.getCapabilities()).isNull();
  }

  @Test
  void theDefaultOutcomeReleasedHoldsWhenTheClientVanishes() throws Exception {
    send(queue, "untouched");
    attach(name, source -> source.setDefaultOutcome(Released.getInstance()));
    client.flow(0, 0, 1, flow -> {});
    client.read();
    client.close();
    assertThat(deliveryCount(expect(session.createConsumer(queue), "untouched"))).isEqualTo(1);
  }

  /** What protonj2's openDurableReceiver asks for. */
  private static void asDurableReceiver(Source source) {
    source.setDurable(TerminusDurability.UNSETTLED_STATE);
    source.setExpiryPolicy(TerminusExpiryPolicy.NEVER);
    source.setDistributionMode(COPY);
  }

  private Source attach(String address, Consumer<Source> options) throws IOException {
    Source source = source(address);
    options.accept(source);
    return (Source)
        client
            .attach(
                0,
                Role.RECEIVER,
                attach -> {
                  attach.setName(name);
                  attach.setSource(source);
                })
            .getSource();
  }

  private Object acceptOne(int deliveryId) throws IOException {
    client.flow(0, 0, 1, flow -> {});
    Object body = client.read().value();
    client.dispose(deliveryId, deliveryId, true, Accepted.getInstance());
    return body;
  }
}
