package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.UserLimits;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutingTest extends EngineFixture {
  @ParameterizedTest
  @CsvSource({
    "a.*,a.b,true",
    "a.*,a,false",
    "a.*,a.b.c,false",
    "a.#,a,true",
    "a.#.z,a.b.c.z,true",
    "a.#.z,a.b.c,false",
    "a.*,a.b\\.c,true",
    "*.a,.a,true",
    "#,$sys.a,false",
    "$sys.#,$sys.a,true",
    "#.#.#.#.b,a.a.a.a.a.a,false"
  })
  void aWildcardSubscriptionGetsWhatItsPatternMatches(
      String pattern, String address, boolean matches) {
    TestConsumer consumer = client.consume(TestClient.topic(pattern));
    client.send(TestClient.topic(address), "m");
    assertThat(consumer.drain()).hasSize(matches ? 1 : 0);
    assertThat(broker.await(client.session().queryAddress(address)).exists())
        .as("a lone publication makes no address")
        .isFalse();
    consumer.close();
    assertThat(broker.await(client.session().queryAddress(pattern)).exists()).isFalse();
  }

  @Test
  void addressSettingsMergeWithTheCloserMatchWinning() {
    addressSettings("a.b", set(AddressSettings.RETROACTIVE_MESSAGE_COUNT, 3));
    addressSettings(
        "a.*",
        set(AddressSettings.RETROACTIVE_MESSAGE_COUNT, 2).with(AddressSettings.EXPIRY_DELAY, 2));
    addressSettings(
        "#", set(AddressSettings.EXPIRY_DELAY, 1).with(AddressSettings.MAX_DELIVERY_ATTEMPTS, 1));
    assertThat(broker.await(client.session().queryAddress("a.b")).settings().texts())
        .isEqualTo(
            Map.of(
                "retroactive-message-count",
                "3",
                "expiry-delay",
                "2",
                "max-delivery-attempts",
                "1"));
  }

  @Test
  void aLoopOfDivertsIsRefusedAndChangesNothing() {
    assertThatThrownBy(
            () ->
                broker.reconfigure(
                    config.withDiverts(
                        List.of(
                            divert("out", "jobs", "b.1", true),
                            divert("back", "b.*", "jobs", true)))))
        .hasMessageContaining("[out, back] form a loop");
    client.send(JOBS, "a");
    assertThat(client.drain(JOBS)).containsExactly("a");
  }

  @Test
  void divertsChainAndOneToNowhereMakesADeadLetter() {
    addressSettings("nowhere", set(AddressSettings.AUTO_CREATE_QUEUES, false));
    configure(
        config.withDiverts(
            List.of(
                divert("copy", "jobs", "audit", false), divert("move", "audit", "nowhere", true))));
    client.send(JOBS, "a");
    assertThat(client.drain(JOBS)).containsExactly("a");
    assertThat(client.drain(DLQ)).containsExactly("a");
  }

  @Test
  void theLatestDuplicateIdsOutliveACrashInTheirOrder() {
    addressSettings("jobs", set(AddressSettings.ID_CACHE_SIZE, 20));
    fill(30, i -> job(i, header -> header.withDuplicateId("id" + i)));
    client.drain(JOBS);
    crash();
    for (int i : new int[] {29, 10, 9, 11, 10})
      client.send(job(i, header -> header.withDuplicateId("id" + i)));
    assertThat(client.drain(JOBS)).containsExactly("9", "10");
  }

  @Test
  void aBlockedSenderGoesOnInOrderWhenItsOwnSessionMakesRoom() {
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, 2)
            .with(AddressSettings.ADDRESS_FULL_POLICY, "BLOCK"));
    client.send(JOBS, "a", "b");
    var third = client.session().send(job("c"));
    var elsewhere = client.session().send(TestClient.text(TestClient.queue("other"), "d"));
    broker.advance(1000);
    assertThat(third).isNotDone();
    assertThat(elsewhere).isNotDone();
    assertThat(client.drain(JOBS)).containsExactly("a", "b");
    broker.advance(10);
    assertThat(elsewhere).isCompleted();
    assertThat(client.drain(JOBS)).containsExactly("c");
  }

  @Test
  void reservedRoomOutlastsAFullAddressAndMoreWaitsUntilItDrains() {
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, 1)
            .with(AddressSettings.ADDRESS_FULL_POLICY, "BLOCK"));
    client.session().reserveRoom("jobs", 2 * job("a").size());
    client.send(JOBS, "a", "b");
    var more = client.session().reserveRoom("jobs", 1);
    var unreserved = client.session().send(job("c"));
    broker.advance(1000);
    assertThat(more).isNotDone();
    assertThat(unreserved).isNotDone();
    List<String> drained = new ArrayList<>();
    for (int round = 0; round < 2; round++) {
      drained.addAll(client.drain(JOBS));
      broker.advance(10);
    }
    assertThat(drained).containsExactly("a", "b", "c");
    assertThat(more).isCompleted();
  }

  @Test
  void aFullStoreHoldsSendersAndTheirSocketsButNotConsumers() {
    client.send(JOBS, "a");
    broker.engine().storeListener().full(true);
    TestClient sender = broker.connect();
    var held = sender.session().send(job("x".repeat(100_000)));
    assertThat(client.drain(JOBS)).containsExactly("a");
    assertThat(held).isNotDone();
    assertThat(sender.isPaused()).isTrue();
    broker.engine().storeListener().full(false);
    broker.advance(10);
    assertThat(held).isCompleted();
    assertThat(sender.isPaused()).isFalse();
  }

  @Test
  void aQueueIsDeletedAfterItsTimeToLiveWithNoSendAndNoConsumer() {
    addressSettings("#", set(AddressSettings.QUEUE_TTL, "5m"));
    client.send(JOBS, "a");
    client.consume(TestClient.queue("read"));
    broker.advance(240_000);
    client.send(JOBS, "b");
    broker.advance(290_000);
    assertThat(client.depth("jobs")).isEqualTo(2);
    broker.advance(60_000);
    assertThat(List.of(client.depth("jobs"), client.depth("read"), client.depth("DLQ")))
        .containsExactly(-1L, 0L, 0L);
  }

  @Test
  void anAddressMadeOnDemandIsDeletedOnceItHasLongBeenWithoutAQueue() {
    addressSettings(
        "auto.#",
        set(AddressSettings.AUTO_DELETE_ADDRESSES, true)
            .with(AddressSettings.AUTO_DELETE_ADDRESSES_DELAY, "5m"));
    for (String name : List.of("auto.emptied", "auto.used", "jobs"))
      client.send(TestClient.queue(name), "a");
    broker.await(client.session().createAddress("auto.made", Set.of(RoutingType.ANYCAST), false));
    broker.advance(600_000);
    broker.await(client.session().deleteQueue("auto.emptied"));
    broker.await(client.session().deleteQueue("jobs"));
    broker.advance(290_000);
    assertThat(addressExists("auto.emptied")).isTrue();
    broker.advance(60_000);
    crash();
    assertThat(addressExists("auto.emptied")).isFalse();
    assertThat(List.of("auto.used", "auto.made", "jobs")).allMatch(this::addressExists);
  }

  @Test
  void forceDeletesOnlyWhatLeftTheConfiguration() {
    addressSettings("#", set(AddressSettings.CONFIG_DELETE_QUEUES, "FORCE"));
    jobsWith(Settings.NONE);
    client.send(TestClient.queue("made"), "a");
    configure(config.withAddresses(List.of()));
    assertThat(List.of(client.depth("jobs"), client.depth("made"))).containsExactly(-1L, 1L);
  }

  @Test
  void aWildcardDoesNotReadWhatACloserRuleProtects() {
    configure(
        config.withSecuritySettings(
            List.of(
                new BrokerConfig.SecurityRule(
                    "news.secret.#", Map.of(Permission.CONSUME, Set.of("spy"))))));
    assertRefused(Reason.NOT_PERMITTED, () -> client.consume(TestClient.topic("news.#")));
    assertRefused(Reason.NOT_PERMITTED, () -> client.consume(TestClient.topic("*.secret.plans")));
    client.consume(TestClient.topic("news.sport.*"));
  }

  @Test
  void aSubscriptionCannotReplaceAQueueThatItsUserMayNotDelete() {
    Set<String> guest = Set.of("guest");
    configure(
        config.withSecuritySettings(
            List.of(
                new BrokerConfig.SecurityRule(
                    "open",
                    Map.of(
                        Permission.CONSUME,
                        guest,
                        Permission.CREATE_ADDRESS,
                        guest,
                        Permission.CREATE_DURABLE_QUEUE,
                        guest,
                        Permission.DELETE_DURABLE_QUEUE,
                        guest)))));
    client
        .consume(ConsumerSpec.of(new ConsumerSpec.FromSubscription("news", "sub", true, false)))
        .close();
    client.send(NEWS, "a");
    assertRefused(
        Reason.NOT_PERMITTED,
        () ->
            broker
                .connect("guest")
                .consume(
                    ConsumerSpec.of(
                        new ConsumerSpec.FromSubscription("open", "sub", true, false))));
    assertThat(client.depth("sub")).isOne();
  }

  @Test
  void aUserHasOnlySoManyConnectionsAndQueues() {
    configure(
        config.withUserLimits(
            List.of(
                new BrokerConfig.Rule(
                    "admin", set(UserLimits.MAX_CONNECTIONS, 1).with(UserLimits.MAX_QUEUES, 1)))));
    assertRefused(Reason.LIMIT_EXCEEDED, broker::connect);
    client.send(JOBS, "a");
    crash();
    assertRefused(Reason.LIMIT_EXCEEDED, () -> client.send(TestClient.queue("second"), "b"));
    broker.await(client.connection().close(true));
    broker.connect();
  }

  @Test
  void namesThatAStoreCouldNotKeepAreRefused() {
    for (String name : List.of("", "a\0b", "\ud800", "x".repeat(1001), "a::", "::b"))
      assertRefused(Reason.INVALID_NAME, () -> client.send(TestClient.queue(name), "m"));
  }

  @Test
  void notificationsTellOfNewQueuesAndRefusals() {
    TestConsumer watcher =
        client
            .consume(TestClient.topic(Broker.NOTIFICATION_ADDRESS), "_AMQ_Address = 'jobs'")
            .allow(10);
    client.send(JOBS, "a");
    assertRefused(Reason.NOT_PERMITTED, () -> broker.connect("guest").send(JOBS, "b"));
    assertThat(watcher.arrived())
        .extracting(received -> received.message().envelope().properties().get("_AMQ_NotifType"))
        .containsExactly("ADDRESS_ADDED", "BINDING_ADDED", "SECURITY_PERMISSION_VIOLATION");
  }

  @Test
  void aDivertMakesItsQueueHoweverManyUnknownNamesWereAskedAbout() {
    var anycast = BrokerConfig.DivertRouting.ANYCAST;
    for (int asked = 1020; asked <= 1026; asked++) {
      String middle = "middle" + asked;
      configure(
          config.withDiverts(
              List.of(
                  new BrokerConfig.Divert("move", "jobs", middle, null, true, anycast),
                  new BrokerConfig.Divert("copy", middle, "audit" + asked, null, false, anycast))));
      for (int i = 0; i < asked; i++) client.session().queryAddress("unknown" + i);
      client.send(JOBS, "job");
      assertThat(client.drain(TestClient.queue(middle))).containsExactly("job");
    }
  }

  @Test
  void aNameThatWasTemporaryIsDurableAfterwards() {
    TestClient owner = temporaryJobs();
    broker.await(owner.session().createAddress("jobs", Set.of(RoutingType.ANYCAST), true));
    broker.await(owner.connection().close(true));
    client.send(JOBS, "kept");
    crash();
    assertThat(client.drain(JOBS)).containsExactly("kept");
  }

  @Test
  void theDuplicateIdsOfATemporaryQueueEndWithIt() {
    Message reply = job("reply", header -> header.withDuplicateId("1"));
    for (int round = 0; round < 2; round++) {
      TestClient owner = temporaryJobs();
      client.send(reply);
      client.send(reply);
      assertThat(owner.drain(JOBS)).containsExactly("reply");
      broker.await(owner.connection().close(true));
    }
    assertThat(broker.store().readRecords("duplicate-ids", "", 1).join()).isEmpty();
  }

  @Test
  void anOutboxRowIsRoutedOnceAndABadOneBlocksNothing() {
    drainOutbox(List.of(TestClient.text(TestClient.queue("x".repeat(2000)), "bad"), job("good")));
    assertThat(client.drain(JOBS)).containsExactly("good");
    assertThat(client.drain(DLQ)).containsExactly("bad");
  }

  @Test
  void anOutboxRowIsDiscardedOnlyWhereASettingSaysSo() {
    addressSettings("quiet", set(AddressSettings.SEND_TO_DLA_ON_NO_ROUTE, false));
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, 1)
            .with(AddressSettings.ADDRESS_FULL_POLICY, AddressSettings.FullPolicy.DROP));
    drainOutbox(
        List.of(
            TestClient.text(NEWS, "unheard"),
            TestClient.text(TestClient.topic("quiet"), "unwanted"),
            job("first"),
            job("too many")));
    assertThat(client.drain(JOBS)).containsExactly("first");
    assertThat(client.drain(DLQ)).containsExactly("unheard");
  }

  private boolean addressExists(String name) {
    return broker.await(client.session().queryAddress(name)).exists();
  }

  private void drainOutbox(List<Message> rows) {
    for (int i = 0; i < rows.size(); i++) {
      broker
          .store()
          .commit(
              List.of(
                  new Change.PutRecord(
                      new StoredRecord(
                          StoredRecord.OUTBOX_SPACE,
                          "%019d".formatted(i),
                          new BinaryWriter(0).message(rows.get(i)).toByteArray()))))
          .join();
    }
    crash();
    crash();
  }

  private TestClient temporaryJobs() {
    TestClient owner = broker.connect();
    broker.await(
        owner
            .session()
            .createQueue(
                new QueueSpec(
                    "jobs",
                    "jobs",
                    RoutingType.ANYCAST,
                    null,
                    Lifetime.CONNECTION,
                    false,
                    Settings.NONE)));
    return owner;
  }

  private static BrokerConfig.Divert divert(
      String name, String from, String to, boolean exclusive) {
    return new BrokerConfig.Divert(
        name, from, to, null, exclusive, BrokerConfig.DivertRouting.STRIP);
  }
}
