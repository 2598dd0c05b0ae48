package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TemporaryNamesTest extends EngineFixture {
  private static final String CHOSEN = "5f0c1d9e-8a43-4c2b-9d7e-3b6a1f2c4d5e";

  @Test
  void aNameThatTheBrokerGaveStaysGoneEvenAfterARestart() {
    TestClient owner = broker.connect();
    String name = broker.await(owner.session().createTemporary(RoutingType.ANYCAST)).name();
    client.send(TestClient.queue(name), "in time");
    broker.await(owner.connection().close(true));
    assertGone(name);
    crash();
    assertGone(name);
  }

  @Test
  void aUniqueNameThatAClientChoseStaysGoneUntilItIsMadeAgain() {
    broker.await(ownerOf(CHOSEN).connection().close(false));
    assertGone(CHOSEN);

    TestClient reconnected = ownerOf(CHOSEN);
    client.send(TestClient.queue(CHOSEN), "reply");
    assertThat(reconnected.drain(TestClient.queue(CHOSEN))).containsExactly("reply");
  }

  @Test
  void aPlainNameMayBeUsedAgain() {
    broker.await(ownerOf("jobs").connection().close(true));
    client.send(JOBS, "job");
    assertThat(client.drain(JOBS)).containsExactly("job");
  }

  private TestClient ownerOf(String name) {
    TestClient owner = broker.connect();
    broker.await(owner.session().createQueue(spec(name, Lifetime.CONNECTION, false)));
    return owner;
  }

  private void assertGone(String name) {
    for (Runnable mention :
        new Runnable[] {
          () -> client.send(Destination.of(name, null), "late"),
          () -> client.send(TestClient.queue(name + "::" + name), "late"),
          () -> client.consume(TestClient.queue(name)),
          () -> broker.await(client.session().openTarget(TestClient.queue(name))),
          () -> broker.await(client.session().createAddress(name, Set.of(), true)),
          () -> broker.await(client.session().createQueue(spec(name, Lifetime.DURABLE, true)))
        }) assertRefused(Reason.NO_SUCH_ADDRESS, mention);
    assertThat(broker.await(client.session().queryAddress(name)).exists()).isFalse();
  }

  private static QueueSpec spec(String name, Lifetime lifetime, boolean onDemand) {
    return new QueueSpec(name, name, RoutingType.ANYCAST, null, lifetime, onDemand, Settings.NONE);
  }
}
