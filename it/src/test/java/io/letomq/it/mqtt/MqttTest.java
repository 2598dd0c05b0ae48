package io.letomq.it.mqtt;

import static io.letomq.it.mqtt.RawMqtt.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Ports;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the MQTT specifications demand of one running broker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MqttTest {
  private static final int NO_LOCAL = 4,
      RETAIN_AS_PUBLISHED = 8,
      RETAINED_IF_NEW = 0x10,
      NO_RETAINED = 0x20;

  private final int fullPort = Ports.free();
  private BrokerProcess broker;
  private String name;
  private RawMqtt publisher;

  @BeforeAll
  void start() throws IOException {
    broker =
        BrokerProcess.on(Store.JOURNAL)
            .acceptorKeys(
                "mqtt-max-subscriptions: 4\nmqtt-max-retained-size: 2MiB\nmqtt-max-packet-size: 30MiB")
            .acceptor(
                "{name: full, url: 'tcp://127.0.0.1:%d', mqtt-max-retained-messages: 1, mqtt-max-stored-sessions: 1, mqtt-receive-maximum: 2}"
                    .formatted(fullPort))
            .yaml(
                """
            limits: {max-header-size: 4KiB, max-properties: 16}
            security-settings:
              - match: "#"
                permissions: {send: [admin, guest], consume: [admin, guest], createAddress: [admin, guest],
                  createNonDurableQueue: [admin, guest], createDurableQueue: [admin, guest], deleteDurableQueue: [admin]}
              - match: "site.secret.#"
                permissions: {send: [admin], consume: [admin], createAddress: [admin], createNonDurableQueue: [admin]}
            """)
            .create();
    broker.addUser("guest", "guest-secret", "guest");
    broker.start();
  }

  @BeforeEach
  void connect() throws IOException {
    name = "n" + UUID.randomUUID().toString().substring(0, 8);
    publisher = login("pub").connect();
  }

  @AfterAll
  void stop() {
    try (BrokerProcess stopping = broker) {
      assertThat(stopping.output()).doesNotContain("ERROR", "Exception");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 5})
  void aMessageArrivesAtTheLowerQos(int level) throws IOException {
    RawMqtt sender = login("sender").level(level).connect();
    RawMqtt subscriber = login("sub").level(level).connect();
    for (int subscribed = 0; subscribed <= 2; subscribed++) {
      subscriber.subscribe(name, subscribed);
      for (int published = 0; published <= 2; published++) {
        sender.publish(name, "🚀" + published, published, 0);
        Received message = subscriber.take();
        assertThat(message.text()).isEqualTo("🚀" + published);
        assertThat(message.qos()).isEqualTo(Math.min(subscribed, published));
      }
    }
  }

  @Test
  void aRetainedMessageThatIsPublishedDuringAReplayArrivesOnce() throws IOException {
    publisher.publish(name + "/a/1", "a1", 1, RETAIN).publish(name + "/a/2", "a2", 1, RETAIN);
    publisher.publish(name + "/b/1", "old", 1, RETAIN).publish(name + "/b/2", "b2", 1, RETAIN);
    // With room for one message, the first replay stalls, and the second waits behind it.
    RawMqtt subscriber = login("sub").property(0x21, int16(1)).connect();
    subscriber.subscribe(name + "/a/#", 1).subscribe(name + "/b/#", 1);
    publisher.publish(name + "/b/1", "new", 1, RETAIN).publish(name + "/b/1", "newer", 1, RETAIN);
    publisher.publish(name + "/b/3", "end");
    assertThat(subscriber.takeTexts(6)).containsExactly("a1", "a2", "b2", "new", "newer", "end");
  }

  @Test
  void charactersThatAddressesTreatSpeciallyAreOrdinaryInTopics() throws IOException {
    List<String> topics =
        Stream.of("/a.b/c", "/a/b/c", "/*/b/c", "/a::b", "/a\\/b", "//", "/ ")
            .map(name::concat)
            .toList();
    RawMqtt all = login("all").connect().subscribe(name + "/#", 1);
    List<RawMqtt> exact = new ArrayList<>();
    for (String topic : topics)
      exact.add(login("sub" + exact.size()).connect().subscribe(topic, 1));
    for (String topic : topics) publisher.publish(topic, "first").publish(topic, "second");
    for (String topic : topics) {
      assertThat(List.of(all.take().topic(), all.take().topic(), exact.remove(0).take().topic()))
          .containsOnly(topic);
    }
  }

  @Test
  void propertiesTravelUnchangedAndAliasesDoNot() throws IOException {
    byte[] properties =
        bytes(
            0x26,
            string("z"),
            string("1"),
            0x09,
            string(bytes(0, 255)),
            0x26,
            string("z"),
            string("2"),
            0x08,
            string("r/1"),
            0x01,
            1);
    RawMqtt subscriber = login("sub").connect();
    subscriber.send(SUBSCRIBE, int16(1), 2, 0x0B, 7, string(name), 1).expect(SUBACK);
    publisher
        .publish(name, "a", 1, 0, 0x23, int16(3), properties)
        .publish("", "b", 1, 0, 0x23, int16(3));
    assertThat(subscriber.take().properties()).isEqualTo(bytes(properties, 0x0B, 7));
    assertThat(subscriber.take().topic()).isEqualTo(name);
  }

  @Test
  void retainedMessagesFollowTheSubscriptionsOptions() throws IOException {
    publisher
        .publish(name, "old", 1, RETAIN)
        .publish(name, "kept", 1, RETAIN)
        .publish(name + "/below", "child", 1, RETAIN)
        .publish(name + "x", "other", 1, RETAIN);
    RawMqtt subscriber = login("sub").connect().subscribe(name, 1 | RETAINED_IF_NEW);
    assertThat(subscriber.take())
        .returns("kept", Received::text)
        .returns(2 | RETAIN, Received::flags);
    subscriber
        .subscribe(name, 1 | RETAINED_IF_NEW)
        .subscribe(name, 1 | NO_RETAINED | RETAIN_AS_PUBLISHED);
    publisher.publish(name, "", 1, RETAIN);
    assertThat(subscriber.take()).returns("", Received::text).returns(2 | RETAIN, Received::flags);
    RawMqtt late = login("late").connect().subscribe(name + "/#", 1);
    publisher.publish(name, "live", 1, 0);
    assertThat(late.takeTexts(2)).containsExactlyInAnyOrder("child", "live");
  }

  @Test
  void manyRetainedMessagesPassANarrowWindowBeforeAnyLiveOne() throws IOException {
    for (int i = 1; i <= 600; i++) publisher.offer(name + "/" + i + "/heat", "" + i, 1, RETAIN, i);
    for (int i = 1; i <= 600; i++) publisher.expect(PUBACK, i);
    RawMqtt subscriber =
        login("sub").property(0x21, int16(2)).connect().subscribe(name + "/+/heat", 1);
    publisher.publish(name + "/1/heat", "live");
    assertThat(subscriber.takeTexts(601)).doesNotHaveDuplicates().endsWith("live");
  }

  @Test
  void subscribingAgainHoldsLiveMessagesBackUntilTheRetainedOnesHaveGone() throws IOException {
    for (int i = 1; i <= 600; i++) publisher.offer(name + "/" + i, "" + i, 1, RETAIN, i);
    for (int i = 1; i <= 600; i++) publisher.expect(PUBACK, i);
    RawMqtt subscriber = login("sub").property(0x21, int16(2)).connect();
    subscriber.subscribe(name + "/+", 1 | NO_RETAINED).subscribe(name + "/+", 1).ping();
    publisher.publish(name + "/1", "live");
    assertThat(subscriber.takeTexts(601)).endsWith("live");
  }

  @Test
  void atTheLimitOnlyARetainedMessageForANewTopicIsRefused() throws IOException {
    publisher.publish(name, "old", 1, RETAIN);
    RawMqtt late = RawMqtt.login(fullPort, name).connect().publish(name, "new", 1, RETAIN);
    assertThat(late.offer(name + "/more", "x", 1, RETAIN, 9).expect(PUBACK))
        .startsWith(0, 9, 0x97)
        .asString()
        .contains("mqtt-max-retained-messages");
    late.publish(name + "/more", "", 1, RETAIN).publish(name + "/more", "not retained");
    assertThat(RawMqtt.login(fullPort, "w").will(name + "/will", "x", 0).attempt().connackCode())
        .isEqualTo(0x97);
  }

  @Test
  void atTheLimitOnlyANewLastingSessionIsRefused() throws IOException {
    login("known").lasting(60).connect().disconnect();
    assertThat(RawMqtt.login(fullPort, name + "known").lasting(60).connect().sessionPresent())
        .isTrue();
    assertThat(RawMqtt.login(fullPort, name).lasting(60).attempt().connackCode()).isEqualTo(0x97);
    RawMqtt.login(fullPort, name).connect().disconnect();
  }

  @Test
  void aMessagePastALimitIsRefusedAtEveryQos() throws IOException {
    byte[] pair = bytes(0x26, string("a"), string("b"));
    Object[] many = Collections.nCopies(17, pair).toArray();
    assertThat(publisher.offer(name, "", 1, 0, 1, many).expect(PUBACK))
        .asString()
        .contains("max-properties");
    assertThat(publisher.offer(name, "", 2, 0, 2, 0x09, string(new byte[5000])).expect(PUBREC))
        .asString()
        .contains("max-header-size");
    publisher.offer(name, "", 0, 0, 0, many).expectDisconnect(0x97);
  }

  @Test
  void changingNoLocalKeepsTheWaitingMessagesAndNeedsNoPermissionToDelete() throws IOException {
    Login login = guest("sub").lasting(60).property(0x21, int16(1));
    RawMqtt subscriber = login.connect().subscribe(name, 1);
    publisher.publish(name, "1").publish(name, "2").publish(name, "3");
    assertThat(subscriber.subscribe(name, 1 | NO_LOCAL).publish(name, "hidden").takeTexts(1))
        .containsExactly("1");
    subscriber.disconnect();
    subscriber =
        login.connect().publish(name, "hidden too").subscribe(name, 1).publish(name, "own");
    assertThat(subscriber.takeTexts(3)).containsExactly("2", "3", "own");
  }

  @Test
  void noMoreThanTheReceiveMaximumIsInFlight() throws IOException {
    RawMqtt subscriber = login("sub").property(0x21, int16(2)).connect().subscribe(name, 1);
    publisher.publish(name, "1").publish(name, "2").publish(name, "3");
    Received first = subscriber.receive();
    subscriber.receive();
    assertThat(subscriber.ping().hasInput()).isFalse();
    assertThat(subscriber.answer(PUBACK, first.packetId()).receive().text()).isEqualTo("3");
  }

  @Test
  void aClientThatPassesTheBrokersReceiveMaximumIsDisconnected() throws IOException {
    RawMqtt client = RawMqtt.login(fullPort, name).connect();
    // At QoS 2 a message counts until it is released, however fast the store is.
    client.offer(name, "1", 2, 0, 1).expect(PUBREC, 1);
    client.offer(name, "2", 2, 0, 2).expect(PUBREC, 2);
    client.answer(PUBREL, 1).expect(PUBCOMP, 1);
    client.offer(name, "3", 2, 0, 3).expect(PUBREC, 3);
    client.offer(name, "4", 2, 0, 4).expectDisconnect(0x93);
  }

  @Test
  void aMessageBeyondTheClientsPacketSizeIsSkipped() throws IOException {
    RawMqtt subscriber = login("sub").property(0x27, int32(100)).connect().subscribe(name, 1);
    publisher.publish(name, "x".repeat(100)).publish(name, "small");
    assertThat(subscriber.take().text()).isEqualTo("small");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aLargeMessageIsRepeatedUnderItsIdentifier(int qos) throws IOException {
    byte[] payload = new byte[20 << 20];
    new Random(qos).nextBytes(payload);
    RawMqtt subscriber = login("sub").lasting(60).connect().subscribe(name, qos);
    publisher.publish(name, "first").publish(name, payload, qos, 0);
    subscriber.take();
    int packetId = subscriber.receive().packetId();
    Received again = login("sub").lasting(0).connect().take();
    assertThat(again)
        .returns(packetId, Received::packetId)
        .returns(DUP | qos << 1, Received::flags);
    assertThat(Arrays.equals(again.payload(), payload)).isTrue();
  }

  @Test
  void aLargeMessageIsRetainedUpToTheLimit() throws IOException {
    publisher.publish(name, "x".repeat(2 << 20), 1, RETAIN);
    assertThat(publisher.offer(name, new byte[3 << 20], 1, RETAIN, 9).expect(PUBACK))
        .asString()
        .contains("mqtt-max-retained-size");
    assertThat(login("sub").connect().subscribe(name, 1).take().payload()).hasSize(2 << 20);
  }

  @Test
  void aTakeoverRepeatsWhatWasUnacknowledged() throws IOException {
    RawMqtt first = login("sub").lasting(60).connect().subscribe(name, 1);
    publisher.publish(name, "1").publish(name, "2");
    first.take();
    int packetId = first.receive().packetId();
    first.ping();
    RawMqtt second = login("sub").lasting(60).connect();
    first.expectDisconnect(0x8E);
    assertThat(second.sessionPresent()).isTrue();
    assertThat(second.take())
        .returns("2", Received::text)
        .returns(packetId, Received::packetId)
        .returns(DUP | 2, Received::flags);
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void qosTwoArrivesOnceAndInOrderWhereverTheConnectionBreaks(long seed) throws IOException {
    Random random = new Random(seed);
    Login login = login("sub").lasting(60).property(0x21, int16(1 + random.nextInt(8)));
    login.connect().subscribe(name, 2).disconnect();
    List<String> sent = IntStream.range(0, 60).mapToObj(Integer::toString).toList();
    for (String text : sent) publisher.publish(name, text, 2, 0);
    List<String> arrived = new ArrayList<>();
    Set<Integer> unreleased = new HashSet<>();
    while (arrived.size() < sent.size()) {
      try (RawMqtt client = login.connect()) {
        while (arrived.size() < sent.size() && random.nextInt(8) > 0) {
          Received packet = client.receiveOrRelease();
          int packetId = packet.packetId();
          if (packet.topic() == null) unreleased.remove(packetId);
          else if (unreleased.add(packetId)) arrived.add(packet.text());
          if (random.nextInt(16) == 0) break;
          client.answer(packet.topic() == null ? PUBCOMP : PUBREC, packetId).flush();
        }
      }
    }
    assertThat(arrived).isEqualTo(sent);
  }

  @Test
  void aFlakyClientMakesNoDeadLetters() throws IOException {
    login("sub").lasting(60).connect().subscribe(name, 1).disconnect();
    publisher.publish(name, "order");
    for (int attempt = 0; attempt < 15; attempt++) {
      try (RawMqtt flaky = login("sub").lasting(60).connect()) {
        assertThat(flaky.receive().text()).isEqualTo("order");
      }
    }
  }

  @Test
  void anExpiredSessionKeepsNoMessages() throws IOException {
    RawMqtt subscriber =
        login("sub")
            .lasting(1)
            .connect()
            .subscribe(name + "/a", 1)
            .subscribe(name + "/b", 1)
            .subscribe("$share/g/" + name, 1);
    assertThat(List.of(subscriber.unsubscribe(name + "/b"), subscriber.unsubscribe(name + "/b")))
        .containsExactly(0, 0x11);
    subscriber.disconnect();
    publisher.publish(name + "/a", "missed").publish(name, "missed");
    login("watch").lasting(1).will(name + "/will", "ended", 60).connect().close();
    assertThat(publisher.subscribe(name + "/will", 1).take().text()).isEqualTo("ended");
    RawMqtt returned = login("sub").lasting(1).connect();
    assertThat(returned.sessionPresent()).isFalse();
    returned.subscribe(name + "/a", 1).subscribe("$share/g/" + name, 1);
    publisher.publish(name + "/a", "new").publish(name, "new");
    assertThat(returned.takeTexts(2)).containsOnly("new");
  }

  @Test
  void aSharedSubscriptionHandsOverWhatALeavingMemberHeld() throws IOException {
    RawMqtt leaving = login("a").connect().subscribe("$share/g/" + name, 1);
    publisher.publish(name, "job");
    leaving.receive();
    RawMqtt staying = login("b").connect().subscribe("$share/g/" + name, 1);
    leaving.close();
    for (int i = 0; i < 100; i++) publisher.publish(name, "" + i);
    assertThat(staying.takeTexts(101)).contains("job").doesNotHaveDuplicates();
  }

  @Test
  void noLocalHidesAClientsOwnMessages() throws IOException {
    RawMqtt quiet =
        login("quiet")
            .connect()
            .publish(name, "own retained", 1, RETAIN)
            .subscribe(name, 1 | NO_LOCAL)
            .publish(name, "own");
    publisher.publish(name, "other");
    assertThat(quiet.take().text()).isEqualTo("other");
  }

  @Test
  void onlyANormalDisconnectOrAReturnInTimeDiscardsAWill() throws IOException {
    publisher.subscribe(name, 1);
    login("polite").will(name, "polite", 0).connect().disconnect();
    login("back").lasting(60).will(name, "back", 50).connect().close();
    login("back").lasting(0).connect().disconnect();
    login("asks").will(name, "asks", 0).connect().send(DISCONNECT, 4).expectClosed();
    login("delayed").lasting(60).will(name, "delayed", 1).connect().close();
    login("silent").keepAlive(1).will(name, "silent", 0).connect().expectDisconnect(0x8D);
    assertThat(publisher.takeTexts(3)).containsExactlyInAnyOrder("asks", "delayed", "silent");
  }

  @Test
  void aDeviceMayPublishAndLeaveWithoutAwaitingConnack() throws IOException {
    publisher.subscribe(name, 1);
    login("hasty")
        .will(name, "will", 0)
        .offer()
        .offer(name, "reading", 0, 0, 0)
        .send(DISCONNECT)
        .flush()
        .close();
    assertThat(publisher.take().text()).isEqualTo("reading");
    login("hasty").connect().publish(name, "back");
    assertThat(publisher.take().text()).isEqualTo("back");
  }

  @Test
  void aRefusalHasItsCodeAndAnOldClientIsNeverToldYes() throws IOException {
    assertThat(login("a").as("guest", "wrong").attempt().connackCode()).isEqualTo(0x86);
    assertThat(login("a").level(4).as("guest", "wrong").attempt().connackCode()).isEqualTo(4);
    assertThat(login("a").level(6).attempt().connackCode()).isEqualTo(1);
    assertThat(login("a").property(0x15, string("SCRAM")).attempt().connackCode()).isEqualTo(0x8C);
    assertThat(RawMqtt.login(broker.port(), "").level(4).lasting(1).attempt().connackCode())
        .isEqualTo(2);
    assertThat(RawMqtt.login(broker.port(), "").connect().connack()).asString().contains("auto-");
    RawMqtt guest = guest("b").connect();
    assertThat(guest.trySubscribe("site/secret/a", 1)).isEqualTo(0x87);
    assertThat(guest.trySubscribe("x".repeat(2000), 1)).isEqualTo(0x8F);
    assertThat(guest.trySubscribe("$queue/orders", 1)).isEqualTo(0x8F);
    assertThat(guest.offer("site/secret/a", "", 2, RETAIN, 1).expect(PUBREC)[2])
        .isEqualTo((byte) 0x87);
    assertThat(guest.offer(name, bytes(255), 1, 0, 2, 0x01, 1).expect(PUBACK)[2])
        .isEqualTo((byte) 0x99);
    for (int i = 0; i < 4; i++) guest.subscribe(name + i, 0);
    assertThat(guest.trySubscribe(name, 0)).isEqualTo(0x97);
    guest("c").level(4).connect().offer("site/secret/a", "", 1, 0, 1).expectClosed();
  }

  @Test
  void aWildcardShowsNothingThatTheUserMayNotConsume() throws IOException {
    publisher
        .publish("site/secret/code", "1234", 1, RETAIN)
        .publish("site/weather", "kept", 1, RETAIN);
    RawMqtt guest = guest("sub").connect();
    assertThat(List.of(guest.trySubscribe("site/#", 1), guest.trySubscribe("+/+/code", 1)))
        .containsOnly(0x87);
    assertThat(guest.subscribe("site/weather", 1).take().text()).isEqualTo("kept");
  }

  @Test
  void anotherUserCanNeitherReadNorDestroyASession() throws IOException {
    login("sub").lasting(60).connect().subscribe(name, 1).disconnect();
    publisher.publish(name, "private");
    assertThat(guest("sub").lasting(60).attempt().connackCode()).isEqualTo(0x87);
    assertThat(guest("sub").attempt().connackCode()).isEqualTo(0x87);
    assertThat(login("sub").lasting(0).connect().take().text()).isEqualTo("private");
  }

  @Test
  void aProtocolErrorEndsOnlyItsOwnConnection() throws IOException {
    login("a").connect().offer("a/+", "", 0, 0, 0).expectDisconnect(0x90);
    login("b").connect().offer("a", "", 0, 0, 0, 0x23, int16(0)).expectDisconnect(0x94);
    login("c").connect().offer("", "", 0, 0, 0, 0x23, int16(1)).expectDisconnect(0x82);
    login("d").connect().send(PUBLISH, string(bytes(0xC3, 0x28)), 0).expectDisconnect(0x81);
    login("e").connect().send(DISCONNECT, 0, 5, 0x11, int32(5)).expectDisconnect(0x82);
    login("f")
        .connect()
        .send(SUBSCRIBE, int16(1), 0, string("$share/g/a"), NO_LOCAL)
        .expectDisconnect(0x82);
    login("auth").connect().send(0xF0, 0x19, 0).expectDisconnect(0x82);
    assertThat(publisher.subscribe(name, 1).publish(name, "fine").take().text()).isEqualTo("fine");
  }

  private Login login(String role) {
    return RawMqtt.login(broker.port(), name + role);
  }

  private Login guest(String role) {
    return login(role).as("guest", "guest-secret");
  }
}
