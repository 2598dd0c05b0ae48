package io.letomq.mqtt.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Message;
import io.letomq.core.session.Session;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Properties;
import io.letomq.mqtt.internal.codec.Property;
import io.letomq.mqtt.internal.message.MqttFormat;
import io.letomq.testkit.engine.TestBroker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetainedSweepTest {
  private static final long SCAN_PERIOD_MS = 30_000;

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private RetainedTopics topics = new Sessions(broker.engine(), broker.loop()).retained();
  private Session session = broker.connect().session();

  static Retention retention(String topic, long expirySeconds, long nowMs) {
    Properties properties =
        expirySeconds == 0
            ? Properties.NONE
            : Properties.NONE.plus(Property.MESSAGE_EXPIRY, expirySeconds);
    Packet.Publish publish = new Packet.Publish(topic, 1, true, 1, properties, new byte[1], false);
    Message message = MqttFormat.message(publish, nowMs, Wildcards.DEFAULT);
    return Retention.of("sensor", publish, message);
  }

  @Test
  void anExpiredMessageLeavesTheStoreAndMakesRoom() {
    broker.await(publish("brief", 1));
    broker.await(publish("longer", 100));
    broker.await(publish("lasting", 0));
    assertFullAt(3);
    broker.advance(SCAN_PERIOD_MS);
    assertThat(stored()).containsExactly("lasting", "longer");
    assertFullAt(2);
    broker.advance(3 * SCAN_PERIOD_MS);
    assertThat(stored()).containsExactly("lasting");
  }

  @Test
  void aRestartCountsTheMessagesAndFindsTheirExpiries() {
    broker.await(publish("brief", 1));
    broker.await(publish("lasting", 0));
    broker.crash();
    topics = new Sessions(broker.engine(), broker.loop()).retained();
    session = broker.connect().session();
    assertFullAt(2);
    broker.advance(SCAN_PERIOD_MS);
    assertThat(stored()).containsExactly("lasting");
  }

  @ParameterizedTest(name = "after {0} tasks")
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
  void aMessageThatReplacesAnExpiredOneDuringASweepStays(int delay) {
    broker.await(publish("heat", 1));
    broker.loop().schedule(() -> publishAfter(delay), SCAN_PERIOD_MS);
    broker.advance(3 * SCAN_PERIOD_MS);
    assertThat(stored()).containsExactly("heat");
    assertFullAt(1);
  }

  @Test
  void aMessageThatWasPublishedAndClearedDuringAReplayIsLeftOutOfIt() {
    long mark = topics.writeCount();
    Retention published = retention("door", 0, 0);
    topics.commit(session.begin(), published);
    broker.await(topics.commit(session.begin(), new Retention(published.key(), null)));

    assertThat(topics.isWrittenSince(mark, published.kept())).isTrue();
    assertFullAt(0);
  }

  @Test
  void aMessageThatFollowsAClearingInOneCommitIsLeftOutOfAnEarlierReplay() {
    Retention published = retention("door", 0, 0);
    topics.commit(session.begin(), new Retention(published.key(), null));
    CompletableFuture<Long> mark = session.observe(topics::writeCount);
    broker.await(topics.commit(session.begin(), published));

    assertThat(topics.isWrittenSince(mark.join(), published.kept())).isTrue();
    assertFullAt(1);
  }

  private void publishAfter(int tasks) {
    if (tasks == 0) publish("heat", 0);
    else broker.loop().execute(() -> publishAfter(tasks - 1));
  }

  private CompletableFuture<Void> publish(String topic, long expirySeconds) {
    return topics.commit(session.begin(), retention(topic, expirySeconds, broker.loop().nowMs()));
  }

  private void assertFullAt(int count) {
    Retention another = retention("another", 0, 0);
    topics.checkRoom(another, count + 1);
    assertThatThrownBy(() -> topics.checkRoom(another, count))
        .hasMessageContaining("mqtt-max-retained-messages");
  }

  private List<String> stored() {
    return broker.await(session.readRecords(Retained.SPACE, "", 10)).stream()
        .map(record -> Retained.topicOf(record.key()))
        .toList();
  }
}
