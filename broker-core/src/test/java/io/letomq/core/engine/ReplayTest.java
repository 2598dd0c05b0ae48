package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.management.ReplaySpec;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Upload;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replay enqueues each chosen message once, in its first order, whatever interrupts it. */
class ReplayTest extends HistoryFixture {

  private static final ReplaySpec ALL = spec(allOf("jobs"), "jobs");

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void crashesAndCancelsDoubleNothingAndKeepTheFirstOrder(long seed) {
    Random random = new Random(seed);
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, 50));
    int count = 1000;
    fill(count, EngineFixture::job);
    consumeInDisorder(random);
    assertThat(bodies(allOf("jobs"))).isNotEqualTo(numbers(0, count));

    int interruptions = 0;
    addressSettings("jobs", set(AddressSettings.ADDRESS_FULL_POLICY, "BLOCK"));
    for (int room = 0; client.depth("jobs") < count; interruptions++) {
      // Or a restart would finish it in one go.
      room += random.nextInt(1, 150);
      addressSettings("jobs", set(AddressSettings.MAX_SIZE_MESSAGES, room));

      var started = operator().replay(ALL);
      for (int steps = random.nextInt(200); steps > 0; steps--) broker.loop().runOne();
      if (started.isDone() && random.nextBoolean())
        broker.await(operator().cancelJob(started.join().id()));
      else crash();
    }
    JobView last = replay(ALL);

    assertThat(interruptions).isGreaterThan(5);
    assertThat(List.of(last.done(), last.skipped())).containsExactly((long) count, 0L);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, count));
    assertThat(broker.engine().memory().usedBytes(MemoryUse.CACHE)).isZero();
  }

  @Test
  void itWaitsForRoomAndGoesOnByItselfAfterACrash() {
    fill(500, EngineFixture::job);
    purge();
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, 100)
            .with(AddressSettings.ADDRESS_FULL_POLICY, "BLOCK"));
    long id = broker.await(operator().replay(ALL)).id();
    List<String> received = new ArrayList<>();
    for (int round = 0; round < 5; round++) {
      broker.advance(200);
      assertThat(client.depth("jobs")).isEqualTo(100);
      assertThat(broker.await(operator().replay(ALL)).id()).isEqualTo(id);
      received.addAll(client.drain(JOBS));
      crash();
    }
    assertThat(received).isEqualTo(numbers(0, 500));
    assertThat(replay(ALL).done()).isEqualTo(500);
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void aDryRunCountsAndAForgottenReplayCanBeMadeAgain() {
    fill(10, i -> job(i, Map.of("n", i)));
    purge();
    HistoryQuery some = new HistoryQuery("jobs", "n >= 7", 0, Long.MAX_VALUE, null);
    client.send(TestClient.queue("other"), "first");
    JobView count = replay(new ReplaySpec(some, "other", 0, true, false));
    assertThat(count.total()).isEqualTo(3);
    assertThat(client.depth("other")).isEqualTo(1);

    broker.advance(1);
    client.send(job("uncounted", Map.of("n", 99)));
    purge();
    JobView job = replay(new ReplaySpec(some, "other", count.startedAtMs(), false, false));
    assertThat(client.drain(TestClient.queue("other"))).containsExactly("first", "7", "8", "9");
    assertThat(broker.await(operator().forgetReplay(job.id()))).isTrue();
    assertThat(replay(spec(some, "other")).done()).isEqualTo(4);
    assertThat(replay(new ReplaySpec(some, "other", 0, false, true)).done()).isEqualTo(4);
    assertThat(client.depth("other")).isEqualTo(8);
  }

  @Test
  void aReplayThatFoundNothingDoesNotStandInForALaterOne() {
    client.send(JOBS, "job");
    assertThat(replay(ALL).done()).isZero();
    broker.advance(1);
    purge();
    assertThat(replay(ALL).done()).isOne();
  }

  @Test
  void aCopyIsMarkedAndNeitherExpiresNorCountsAsADuplicate() {
    client.send(
        job(
            "job",
            header -> header.withDuplicateId("d").withExpiresAtMs(broker.loop().nowMs() + 1)));
    broker.advance(60_000);
    long firstId = history(allOf("jobs")).get(0).message().id();
    JobView job = replay(ALL);
    Message copy = client.consume(JOBS).take(1).get(0).message();
    assertThat(copy.header().notes())
        .isEqualTo(Map.of(Notes.REPLAY, job.id(), Notes.REPLAY_OF, firstId));
  }

  @Test
  void aDeletedQueueComesBackInItsFirstOrder() {
    client.send(JOBS, "0");
    client.drain(JOBS);
    fill(300, i -> job(i + 1, header -> header.withPriority(i % 10)));
    broker.await(operator().deleteQueue("jobs", true));
    assertRefused(Reason.NO_SUCH_QUEUE, () -> replay(ALL));
    client.send(JOBS, "301");
    client.drain(JOBS);
    replay(ALL);
    client.drain(JOBS);

    assertThat(
            history(
                    new HistoryQuery(
                        "jobs", Notes.REPLAY + " IS NOT NULL", 0, Long.MAX_VALUE, null))
                .stream()
                .sorted(Comparator.comparingLong(item -> item.message().id()))
                .map(HistoryFixture::body))
        .containsExactlyElementsOf(numbers(0, 302));
  }

  @Test
  void aLargeBodyLivesAsLongAsItsHistoryOrItsCopy() {
    addressSettings("jobs", set(AddressSettings.HISTORY, "1m"));
    byte[] body = new byte[700_000];
    new Random(1).nextBytes(body);
    Upload upload = client.session().upload(JOBS);
    upload.append(ByteBuffer.wrap(body));
    broker.await(client.session().send(job("large"), upload));
    purge();
    crash();
    replay(ALL);
    broker.advance(70_000);
    assertThat(story("jobs")).isEmpty();

    TestConsumer consumer = client.consume(JOBS);
    TestConsumer.Received copy = consumer.take(1).get(0);
    LargeBody large = Objects.requireNonNull(copy.message().largeBody());
    ByteBuffer read = ByteBuffer.allocate(body.length);
    for (int i = 0; i < large.chunkCount(); i++)
      read.put(broker.await(copy.delivery().readChunk(i)));
    assertThat(read.array()).isEqualTo(body);
    consumer.acknowledge(copy);
    broker.advance(70_000);
    assertThat(broker.store().readChunk(large.id(), 0).join()).isEmpty();
  }

  @Test
  void lookingNeedsViewAndReplayingNeedsManage() {
    client.send(JOBS, "job");
    purge();
    Management vera =
        broker.engine().management(new Operator(new User("vera", Set.of("vera")), "test"));

    assertRefused(
        Reason.NOT_PERMITTED, () -> broker.await(vera.messageHistory(ALL.query(), "", 1)));
    configure(
        config.withSecuritySettings(
            List.of(
                new BrokerConfig.SecurityRule(
                    Broker.MANAGEMENT_ADDRESS, Map.of(Permission.VIEW, Set.of("vera"))))));

    assertThat(broker.await(vera.messageHistory(ALL.query(), "", 1)).items()).hasSize(1);
    long count =
        broker.await(vera.replay(new ReplaySpec(ALL.query(), "jobs", 0, true, false))).id();
    assertThat(broker.await(vera.awaitJob(count, -1)).total()).isEqualTo(1);
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(vera.replay(ALL)));
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(vera.forgetReplay(1)));
    assertThat(broker.await(vera.queue("jobs")).depth()).isZero();
  }

  private void consumeInDisorder(Random random) {
    TestConsumer consumer = client.consume(JOBS);
    while (client.depth("jobs") > 0) {
      List<TestConsumer.Received> batch = new ArrayList<>(consumer.take(150));
      Collections.shuffle(batch, random);
      for (TestConsumer.Received received : batch) {
        if (random.nextInt(10) == 0) received.delivery().fail();
        else consumer.acknowledge(received);
      }
      broker.advance(60);
    }
    consumer.close();
  }

  private JobView replay(ReplaySpec spec) {
    return ended(broker.await(operator().replay(spec)));
  }

  private static ReplaySpec spec(HistoryQuery query, String target) {
    return new ReplaySpec(query, target, 0, false, false);
  }
}
