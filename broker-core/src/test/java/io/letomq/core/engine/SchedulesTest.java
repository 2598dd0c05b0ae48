package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.Management;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Recurrence;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.ScheduleRequest;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that the broker sends again and again. */
class SchedulesTest extends EngineFixture {
  private static final Destination ANSWERS = TestClient.queue("answers");

  @Test
  void noOccurrenceIsLostOrDoubledByCrashes() {
    client.send(every(1000, Recurrence.ENDLESS, Header.of(JOBS, true), "tick"));
    for (int step = 0; step < 40; step++) {
      broker.advance(500);
      crash();
    }
    broker.advance(10);
    assertThat(occurrencesIn(JOBS)).isEqualTo(LongStream.rangeClosed(1, 20).boxed().toList());
    assertThat(schedules()).isOne();
  }

  @Test
  void afterAPauseTheRepeatsGoOnAtTheirPeriod() {
    client.send(every(1000, 4, Header.of(JOBS, false), "tick"));
    crash();
    broker.await(broker.engine().management().setPaused(Broker.SCHEDULES, true));
    broker.advance(60_000);
    assertThat(client.depth("jobs")).isZero();
    broker.await(broker.engine().management().setPaused(Broker.SCHEDULES, false));
    broker.advance(100);
    assertThat(occurrencesIn(JOBS)).containsExactly(1L);
    broker.advance(4000);
    assertThat(occurrencesIn(JOBS)).containsExactly(2L, 3L, 4L, 5L);

    assertThat(schedules()).isZero();
  }

  @Test
  void aCronLineFiresAtEachOfItsTimesAndOnceForAllThatWereMissed() {
    long minuteMs = 60_000;
    broker.advance(minuteMs - broker.loop().nowMs() % minuteMs + 1000);
    long nowMs = broker.loop().nowMs();
    Header sent = Header.of(JOBS, true).withExpiresAtMs(nowMs + 10 * minuteMs);
    client.send(
        TestClient.text(Recurrence.schedule(sent, "* * * * *", 0, 0, 0, nowMs), "tick", Map.of()));
    broker.advance(minuteMs - 2000);
    assertThat(client.depth("jobs")).isZero();
    broker.advance(minuteMs + 2000);
    assertThat(occurrencesIn(JOBS)).containsExactly(1L, 2L);

    broker.await(broker.engine().management().setPaused(Broker.SCHEDULES, true));
    broker.advance(30 * minuteMs);
    crash();
    broker.await(broker.engine().management().setPaused(Broker.SCHEDULES, false));
    broker.advance(minuteMs / 2);
    assertThat(occurrencesIn(JOBS)).containsExactly(3L);
    broker.advance(minuteMs / 2);
    assertThat(occurrencesIn(JOBS)).containsExactly(4L);
  }

  @Test
  void aPurgeTakesWhatWasCountedThoughItHasOccurredSince() {
    Management operator = broker.engine().management();
    client.send(every(100, Recurrence.ENDLESS, Header.of(JOBS, true), "counted"));
    long count =
        broker
            .await(
                operator.start(
                    new JobSpec(JobSpec.Action.COUNT, Broker.SCHEDULES, "", Set.of(), "", 0, 0)))
            .id();
    String mark = broker.await(operator.awaitJob(count, -1)).mark();
    client.send(every(100, Recurrence.ENDLESS, Header.of(ANSWERS, true), "later"));
    broker.advance(350);

    broker.await(
        operator.start(
            new JobSpec(JobSpec.Action.DELETE, Broker.SCHEDULES, "", Set.of(), "", 0, 0, mark)));
    broker.advance(300);
    assertThat(schedules()).isOne();
    assertThat(client.depth("jobs")).isEqualTo(3);
    assertThat(client.depth("answers")).isEqualTo(6);
  }

  @Test
  void oneScheduleTooManyIsRefused() {
    Message daily = every(86_400_000, Recurrence.ENDLESS, Header.of(JOBS, true), "daily");
    for (int batch = 0; batch < 100; batch++) {
      for (int i = 0; i < 1000; i++) client.session().send(daily);
      broker.await(client.session().sync());
    }

    assertRefused(Reason.LIMIT_EXCEEDED, () -> client.send(daily));
    assertThat(schedules()).isEqualTo(100_000);
  }

  @Test
  void anOccurrenceReachesTheSubscribersOfItsOwnTimeWithAFreshTimeToLive() {
    long startMs = broker.loop().nowMs();
    client.send(every(1000, 9, Header.of(NEWS, true).withExpiresAtMs(startMs + 700), "tick"));
    broker.advance(2500);
    TestConsumer late = client.consume(NEWS).allow(10);
    broker.advance(1000);
    assertThat(late.arrived())
        .singleElement()
        .satisfies(
            third -> assertThat(third.message().header().expiresAtMs()).isEqualTo(startMs + 3700));
  }

  @ParameterizedTest
  @ValueSource(strings = {"BLOCK", "FAIL"})
  void anOccurrenceWaitsForRoom(String policy) {
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, 2)
            .with(AddressSettings.ADDRESS_FULL_POLICY, policy));
    client.send(every(100, 3, Header.of(JOBS, true), "tick"));
    broker.advance(5000);
    assertThat(client.depth("jobs")).isEqualTo(2);
    assertThat(occurrencesIn(JOBS)).containsExactly(1L, 2L);
    broker.advance(11_000);
    assertThat(occurrencesIn(JOBS)).containsExactly(3L, 4L);
  }

  @Test
  void aScheduleEndsWithItsTransactionOrItsTemporaryQueue() {
    Transaction undone = client.session().begin();
    undone.send(every(100, Recurrence.ENDLESS, Header.of(JOBS, true), "undone"));
    broker.await(undone.rollback());
    TestClient leaving = broker.connect();
    Destination own = broker.await(leaving.session().createTemporary(RoutingType.ANYCAST));
    leaving.send(every(100, Recurrence.ENDLESS, Header.of(own, true), "orphan"));
    assertThat(schedules()).isOne();
    broker.await(leaving.connection().close(true));
    broker.advance(1000);
    assertThat(schedules()).isZero();
    assertThat(client.depth("jobs") + client.depth("DLQ")).isZero();
  }

  @Test
  void aCancellationFindsSchedulesThatAreFallingDue() {
    for (int i = 0; i < 600; i++)
      client.session().send(every(10, Recurrence.ENDLESS, Header.of(NEWS, true), "job" + i));
    broker.await(client.session().sync());
    var cancelled = client.session().manageSchedules(cancelling(null));
    broker.advance(20);
    broker.await(cancelled);
    assertThat(schedules()).isZero();
  }

  @Test
  void aUserListsAndCancelsOnlyWhereItHasTheRight() {
    Set<String> both = Set.of("clerk", "sender");
    configure(
        config.withSecuritySettings(
            List.of(
                rule("#", both, both),
                rule("jobs", both, Set.of("clerk")),
                rule("news", Set.of("clerk"), Set.of("clerk")))));
    TestClient clerk = broker.connect("clerk");
    TestClient sender = broker.connect("sender");
    clerk.send(every(1000, 5, Header.of(JOBS, true), "job"));
    clerk.send(every(1000, 5, Header.of(NEWS, true), "news"));
    var listing = new ScheduleRequest(ANSWERS, null, 0, Long.MAX_VALUE);

    assertRefused(
        Reason.NOT_PERMITTED,
        () -> clerk.consume(ConsumerSpec.of(new ConsumerSpec.FromQueue(Broker.SCHEDULES))));
    assertRefused(
        Reason.NOT_PERMITTED,
        () -> broker.await(sender.session().manageSchedules(cancelling("news"))));
    broker.await(sender.session().manageSchedules(listing));
    broker.await(sender.session().manageSchedules(cancelling(null)));
    broker.await(clerk.session().manageSchedules(listing));
    assertThat(clerk.drain(ANSWERS)).containsExactly("job", "news");
    broker.await(sender.session().manageSchedules(cancelling("job")));
    broker.await(clerk.session().manageSchedules(listing));
    assertThat(clerk.drain(ANSWERS)).containsExactly("news");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          15,45 12 * * * | UTC | 0 | 0 | 03-01T10:30:00.5 | 03-01T12:15 03-01T12:45 03-02T12:15
          0 9 ? * 1-5 | UTC | 0 | 0 | 03-05T09:00:00 | 03-08T09:00 03-09T09:00
          0 0 31 * * | UTC | 0 | 0 | 03-31T00:00:00 | 05-31T00:00 07-31T00:00
                    0 0 31 feb,apr,dec * | UTC | 0 | 0 | 03-31T00:00:00 | 12-31T00:00
          0 0 * * 0 | UTC | 0 | 0 | 03-01T00:00:00 | 03-07T00:00 03-14T00:00
          0 0 10 * 1 | UTC | 0 | 0 | 03-01T00:00:00 | 03-08T00:00 03-10T00:00 03-15T00:00
          */30 * * * * | UTC | 40 | 0 | 03-01T00:40:00 | 03-01T01:10 03-01T01:40
          0 * * * * | UTC | 5 | 1 | 03-01T00:06:00 | 03-01T01:05 03-01T01:06 03-01T02:05
          0 12 * * * | Europe/Berlin | 0 | 0 | 03-26T11:00:00 | 03-27T11:00 03-28T10:00
          30 2 * * * | Europe/Berlin | 0 | 0 | 10-30T00:30:00 | 10-31T00:30 11-01T01:30
          """)
  void aCronLineNamesEachSeries(
      String cron, String zone, long delayMinutes, int repeats, String last, String following) {
    Header schedule =
        Recurrence.schedule(Header.of(JOBS, true), cron, delayMinutes * 60_000, 60_000, repeats, 0)
            .plusNotes(Map.of("_LETO_TIME_ZONE", zone, Notes.OCCURRENCE, repeats + 1L))
            .withDeliverAtMs(Instant.parse("2027-" + last + "Z").toEpochMilli());
    List<String> times = new ArrayList<>();
    while (times.size() < following.split(" ", -1).length) {
      schedule = Recurrence.next(schedule, schedule.deliverAtMs());
      times.add(
          Instant.ofEpochMilli(schedule.deliverAtMs()).toString().replaceAll("^2027-|:00Z$", ""));
    }
    assertThat(String.join(" ", times)).isEqualTo(following);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0 0 30 2 *",
        "* * 31 2,4,6,9,11 *",
        "* * * *",
        "61 * * * *",
        "*/0 * * * *",
        "0-2000000000 * * * *",
        "noon"
      })
  void aCronLineThatNamesNoTimeIsRefused(String cron) {

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Recurrence.schedule(Header.of(JOBS, true), cron, 0, 0, 0, 0))
        .withMessageContaining(Recurrence.CRON);
  }

  private Message every(long periodMs, int repeats, Header header, String name) {
    Header named = header.plusNotes(Map.of(Notes.SCHEDULED_JOB_ID, name));
    return TestClient.text(
        Recurrence.schedule(named, "", periodMs, periodMs, repeats, broker.loop().nowMs()),
        name,
        Map.of());
  }

  private static ScheduleRequest cancelling(String jobId) {
    return new ScheduleRequest(null, jobId, 0, Long.MAX_VALUE);
  }

  private static BrokerConfig.SecurityRule rule(
      String match, Set<String> senders, Set<String> readers) {
    return new BrokerConfig.SecurityRule(
        match,
        Map.of(
            Permission.SEND, senders,
            Permission.CREATE_ADDRESS, senders,
            Permission.CREATE_DURABLE_QUEUE, senders,
            Permission.CONSUME, readers,
            Permission.BROWSE, readers));
  }

  private long schedules() {
    return broker.await(broker.engine().management().queue(Broker.SCHEDULES)).depth();
  }

  private List<Object> occurrencesIn(Destination queue) {
    TestConsumer consumer = client.consume(queue);
    List<TestConsumer.Received> received = consumer.take(100);
    received.forEach(consumer::acknowledge);
    consumer.close();
    return received.stream()
        .map(each -> each.message().header().notes().get(Notes.OCCURRENCE))
        .toList();
  }
}
