package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.security.Credentials;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.AddressSettings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NotificationsTest extends EngineFixture {
  private static final String TYPE = "_AMQ_NotifType";

  @Test
  void aClientIsAnnouncedFromItsLoginToItsEnd() {
    TestConsumer watcher = watch("_AMQ_ConnectionName IS NOT NULL");
    TestClient visitor = broker.connect();
    visitor.consume(JOBS);
    broker.await(visitor.connection().close(true));
    assertThat(events(watcher))
        .allSatisfy(event -> assertThat(event).containsEntry("_AMQ_User", "admin"))
        .extracting(event -> event.get(TYPE))
        .containsExactly(
            "CONNECTION_CREATED",
            "SESSION_CREATED",
            "CONSUMER_CREATED",
            "CONSUMER_CLOSED",
            "SESSION_CLOSED",
            "CONNECTION_DESTROYED");
  }

  @Test
  void aQueueIsAnnouncedWhenItChangesExpiresAMessageAndGoes() {
    addressSettings("jobs", set(AddressSettings.EXPIRY_DELAY, "1s"));
    client.send(JOBS, "a");
    TestConsumer watcher = watch("_AMQ_Address = 'jobs'");
    broker.advance(30_000);
    broker.await(broker.engine().management().setPaused("jobs", true));
    broker.await(broker.engine().management().deleteAddress("jobs", true));
    assertThat(events(watcher))
        .extracting(event -> event.get(TYPE))
        .containsExactly(
            "MESSAGE_EXPIRED", "BINDING_UPDATED", "BINDING_REMOVED", "ADDRESS_REMOVED");
  }

  @Test
  void aFailedLoginIsAnnouncedWithWhereItCameFrom() {
    TestConsumer watcher = watch(TYPE + " = 'SECURITY_AUTHENTICATION_VIOLATION'");
    assertRefused(
        Reason.LOGIN_FAILED,
        () -> broker.await(broker.engine().connect(new Credentials.Anonymous(), client)));
    assertThat(events(watcher))
        .extracting(event -> event.get("_AMQ_RemoteAddress"))
        .containsExactly(client.remoteAddress());
  }

  @Test
  void underNotifyASlowConsumerIsAnnouncedAndStays() {
    addressSettings(
        "jobs",
        set(AddressSettings.SLOW_CONSUMER_THRESHOLD, 1)
            .with(AddressSettings.SLOW_CONSUMER_POLICY, "NOTIFY"));
    TestConsumer watcher = watch(TYPE + " = 'CONSUMER_SLOW'");
    fill(20, EngineFixture::job);
    TestClient slow = broker.connect();
    TestConsumer consumer = slow.consume(JOBS);
    broker.advance(5000);
    assertThat(events(watcher))
        .extracting(event -> event.get("_AMQ_RoutingName"))
        .containsExactly("jobs");
    assertThat(slow.goodbye()).isNull();
    assertThat(consumer.drain()).hasSize(20);
    broker.advance(20_000);
    assertThat(events(watcher)).as("once it has caught up").isEmpty();
  }

  private TestConsumer watch(String selector) {
    TestConsumer watcher =
        client.consume(TestClient.topic(Broker.NOTIFICATION_ADDRESS), selector).allow(100);
    // It may have heard of its own arrival.
    watcher.arrived();
    return watcher;
  }

  private static List<Map<String, Object>> events(TestConsumer watcher) {
    return watcher.arrived().stream()
        .map(received -> received.message().envelope().properties())
        .toList();
  }
}
