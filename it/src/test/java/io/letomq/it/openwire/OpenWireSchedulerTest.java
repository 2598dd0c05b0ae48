package io.letomq.it.openwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.TemporaryQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Repeating messages, as ActiveMQ's users send, list and cancel them. */
class OpenWireSchedulerTest extends JmsFixture {
  private static final long HOUR_MS = 3_600_000;

  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }

  @Test
  void anEndlessRepeatOutlastsAKillAndEndsWhenItIsCancelled() throws Exception {
    Message tick = endless(100);
    send(queue, tick);
    killAndRestart();

    MessageConsumer consumer = newConsumer(queue);
    for (int occurrence = 1; occurrence <= 20; occurrence++) {
      Message received = expect(consumer, "tick");
      assertThat(received.getJMSMessageID()).isEqualTo(tick.getJMSMessageID() + "-" + occurrence);
      assertThat(received.getStringProperty("scheduledJobId")).isEqualTo(tick.getJMSMessageID());
      assertThat(received.propertyExists("AMQ_SCHEDULED_REPEAT")).isFalse();
    }
    manage(Map.of("AMQ_SCHEDULER_ACTION", "REMOVE", "scheduledJobId", tick.getJMSMessageID()));
    assertThat(listed()).isEmpty();
    send(queue, "end");
    while (!text(receive(consumer)).equals("end")) {}
    expectNothing(consumer);
  }

  @Test
  void cronLinesAndDelaysAreListedAndCancelledByTheirTime() throws Exception {
    long startMs = System.currentTimeMillis();
    Destination news = session.createTopic(name + ".news");
    newConsumer(news);
    newConsumer(news);
    send(news, "later", Map.of("AMQ_SCHEDULED_DELAY", HOUR_MS));
    send(
        queue,
        "report",
        Map.of("AMQ_SCHEDULED_CRON", "30 2 * * 1-5", "AMQ_SCHEDULED_DELAY", 3 * HOUR_MS));

    assertThat(listed()).map(JmsFixture::text).containsExactlyInAnyOrder("later", "report");
    manage(
        Map.of(
            "AMQ_SCHEDULER_ACTION", "REMOVEALL",
            "ACTION_START_TIME", String.valueOf(startMs),
            "ACTION_END_TIME", String.valueOf(startMs + 2 * HOUR_MS)));
    List<Message> left = listed();
    assertThat(left).hasSize(1);
    assertThat(left.get(0).getStringProperty("AMQ_SCHEDULED_CRON")).isEqualTo("30 2 * * 1-5");
    assertThat(((ActiveMQMessage) left.get(0)).getOriginalDestination()).isEqualTo(queue);
  }

  @Test
  void anOperatorSeesAScheduleAndCancelsIt() throws Exception {
    Message report =
        message(
            "report", Map.of("AMQ_SCHEDULED_CRON", "0 0 1 1 *", "AMQ_SCHEDULED_DELAY", HOUR_MS));
    send(queue, report);

    assertThat(broker.leto("queue", "browse", "$.schedules", "--json").output())
        .contains(report.getJMSMessageID(), "0 0 1 1 *", name);
    broker.leto(
        "queue",
        "purge",
        "$.schedules",
        "--filter",
        "scheduledJobId = '%s'".formatted(report.getJMSMessageID()));
    assertThat(listed()).isEmpty();
  }

  @Test
  void whatCannotBeScheduledIsRefusedWithItsCause() {
    assertThatThrownBy(() -> send(queue, "", Map.of("AMQ_SCHEDULED_CRON", "0 0 30 2 *")))
        .hasMessageContaining("names no time");
    assertThatThrownBy(() -> send(queue, endless(0))).hasMessageContaining("AMQ_SCHEDULED_PERIOD");
    assertThatThrownBy(() -> send(queue, "x".repeat(2 << 20), Map.of("AMQ_SCHEDULED_REPEAT", 1)))
        .hasMessageContaining("1,000 KiB");
    assertThatThrownBy(() -> manage(Map.of("AMQ_SCHEDULER_ACTION", "REMOVE")))
        .hasMessageContaining("scheduledJobId");
  }

  @AfterEach
  void cancelAll() throws JMSException {
    manage(Map.of("AMQ_SCHEDULER_ACTION", "REMOVEALL"));
  }

  /** The client's JMS setters refuse a negative number. */
  private Message endless(long periodMs) throws Exception {
    var tick = (ActiveMQMessage) message("tick", Map.of("AMQ_SCHEDULED_PERIOD", periodMs));
    tick.setProperty("AMQ_SCHEDULED_REPEAT", -1);
    return tick;
  }

  private void manage(Map<String, ?> properties) throws JMSException {
    send(session.createTopic("ActiveMQ.Scheduler.Management"), "", properties);
  }

  private List<Message> listed() throws JMSException {
    TemporaryQueue answers = session.createTemporaryQueue();
    Message request = message("", Map.of("AMQ_SCHEDULER_ACTION", "BROWSE"));
    request.setJMSReplyTo(answers);
    send(session.createTopic("ActiveMQ.Scheduler.Management"), request);
    send(answers, "end");
    List<Message> jobs = new ArrayList<>();
    try (MessageConsumer consumer = session.createConsumer(answers)) {
      for (Message job = receive(consumer); !text(job).equals("end"); job = receive(consumer))
        jobs.add(job);
    }
    return jobs;
  }
}
