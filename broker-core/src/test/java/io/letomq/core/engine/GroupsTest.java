package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.QueueSettings;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupsTest extends EngineFixture {
  @Test
  void aSequenceOfMinusOneGoesToTheOwnerAndThenFreesTheGroup() {
    send("a", 1, -1, 2);
    TestConsumer owner = consumerThatTook("a1");
    TestConsumer other = client.consume(JOBS);
    assertThat(other.drain()).isEmpty();
    assertThat(texts(owner.take(1))).containsExactly("a-1");
    assertThat(other.drain()).containsExactly("a2");
  }

  @Test
  void whatItsOwnerRefusedIsFreeOnceTheGroupIsClosed() {
    send("a", 1, -1);
    TestConsumer owner = client.consume(JOBS);
    owner.take(1).get(0).delivery().refuse(false);
    TestConsumer other = client.consume(JOBS);
    assertThat(other.drain()).isEmpty();
    assertThat(texts(owner.take(1))).containsExactly("a-1");
    assertThat(other.drain()).containsExactly("a1");
  }

  @Test
  void groupsInOneBucketShareAConsumerEvenAfterOneIsClosed() {
    jobsWith(set(QueueSettings.GROUP_BUCKETS, 2));
    // The hashes of "a" and "c" are odd, and that of "b" is even.
    send("a", -1);
    send("b", 1);
    send("c", 1);
    TestConsumer owner = consumerThatTook("a-1");
    assertThat(client.drain(JOBS)).containsExactly("b1");
    assertThat(owner.drain()).containsExactly("c1");
  }

  @Test
  void withNoBucketsGroupsAreIgnored() {
    jobsWith(set(QueueSettings.GROUP_BUCKETS, 0));
    send("a", 1, 2);
    consumerThatTook("a1");
    assertThat(client.drain(JOBS)).containsExactly("a2");
  }

  @Test
  void aNewConsumerTakesAGroupOverOnlyWithRebalancing() {
    send("a", 1, 2);
    consumerThatTook("a1");
    assertThat(client.drain(JOBS)).isEmpty();
    jobsWith(set(QueueSettings.GROUP_REBALANCE, true));
    assertThat(client.drain(JOBS)).containsExactly("a2");
  }

  @Test
  void aRebalanceThatPausesWaitsUntilAllIsSettled() {
    jobsWith(
        set(QueueSettings.GROUP_REBALANCE, true)
            .with(QueueSettings.GROUP_REBALANCE_PAUSE_DISPATCH, true));
    send("a", 1, 2);
    send("b", 1);
    TestConsumer owner = client.consume(JOBS);
    TestConsumer.Received unsettled = owner.take(1).get(0);
    TestConsumer newcomer = client.consume(JOBS).allow(9);
    assertThat(newcomer.arrived()).isEmpty();
    owner.acknowledge(unsettled);
    assertThat(newcomer.arrivedTexts()).containsExactly("a2", "b1");
  }

  @Test
  void theFirstKeyMarksEachConsumersFirstMessageOfAGroup() {
    jobsWith(set(QueueSettings.GROUP_FIRST_KEY, "first"));
    send("a", 1, 2);
    send("b", 1);
    send("a", 3, 4);
    TestConsumer owner = client.consume(JOBS);
    List<TestConsumer.Received> taken = owner.take(3);
    assertThat(marked(taken)).containsExactly("a1", "b1");
    taken.forEach(owner::acknowledge);
    owner.close();
    assertThat(marked(client.consume(JOBS).take(2))).containsExactly("a3");
  }

  private void send(String group, int... sequences) {
    for (int sequence : sequences)
      client.send(job(group + sequence, header -> header.withGroup(group, sequence)));
  }

  private TestConsumer consumerThatTook(String text) {
    TestConsumer consumer = client.consume(JOBS);
    assertThat(texts(consumer.take(1))).containsExactly(text);
    return consumer;
  }

  private static List<String> marked(List<TestConsumer.Received> received) {
    return received.stream()
        .filter(each -> Boolean.TRUE.equals(each.message().header().notes().get("first")))
        .map(TestConsumer.Received::text)
        .toList();
  }
}
