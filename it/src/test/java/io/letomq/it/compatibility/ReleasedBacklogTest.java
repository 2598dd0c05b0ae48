package io.letomq.it.compatibility;

import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.LongTest;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A release's PostgreSQL store with a deep queue, through the upgrade of its schema. */
@LongTest
class ReleasedBacklogTest {
  private static final int MESSAGES = 1_000_000;

  /**
   * Copies the row that the release wrote for the queue "held". Each copy gets its number as its
   * text, which is in UTF-16, and an id of its own, which is a header's first number. Every tenth
   * is in a shared row, as after a fan-out.
   */
  private static final String FILL =
      """
      insert into leto.store_addresses values ('backlog', true, false, 'EXPLICIT');
      insert into leto.store_queues values (10000000, 'backlog', 'backlog', 'ANYCAST', null, 'EXPLICIT', '\\x000000');
      update leto.store_mark set mark = 20000000;

      create temporary table copies as
      select n, 10000000 + n as id, e.lane, e.inline_size, e.enqueued_ms, e.payload_offset, e.payload_length, e.priority,
        e.payload_kind, e.protocol, e.address, e.message_id, e.properties,
        (select int4send(((id & 127 | 128) << 24) | ((id >> 7 & 127 | 128) << 16) | ((id >> 14 & 127 | 128) << 8) | (id >> 21))
         from (select 10000000 + n) made (id)) || substring(e.header from 2) as header,
        overlay(e.content placing decode('3' || array_to_string(string_to_array(lpad(n::text, 9, '0'), null), '003') || '00', 'hex')
          from e.payload_offset::integer + 1) as content
      from leto.store_entries e, generate_series(1, %d) n where e.address = 'held';

      insert into leto.store_shared_messages (id, %2$s) select id, %2$s from copies where n %% 10 = 0;
      insert into leto.store_entries (%3$s, shared_id)
      select 0, 10000000, 0, n, lane, 0, inline_size, id from copies where n %% 10 = 0;
      insert into leto.store_entries (%3$s, %2$s)
      select 0, 10000000, 0, n, lane, 0, inline_size, %2$s from copies where n %% 10 > 0
      """
          .formatted(
              MESSAGES,
              "enqueued_ms, payload_offset, payload_length, priority, payload_kind, protocol, address, message_id, properties, header, content",
              "spill_epoch, queue_id, due_ms, position, lane, delivery_count, inline_size");

  private static final String SHOWN =
      "select count(*), sum(position), sum(size), count(message_id) from leto.messages where queue = 'backlog'";
  private static final String LEFT =
      """
      select (select count(*) from leto.store_entries where spill_epoch = 0 and queue_id = 10000000),
        (select count(*) from leto.store_shared_messages where id between 10000000 and 20000000)""";

  @ParameterizedTest
  @MethodSource("io.letomq.it.compatibility.ReleasedStores#all")
  void aMillionMessagesAreShownAndDeliveredOnceAndInOrder(ReleasedStores set) throws Exception {
    try (BrokerProcess broker = set.restore(Store.POSTGRES)) {
      rows(broker.database(), FILL);
      var shownByTheRelease = rows(broker.database(), SHOWN);
      assertThat(shownByTheRelease).singleElement().asString().startsWith(MESSAGES + "|");

      EveryState others = new EveryState(broker);
      assertThat(rows(broker.database(), SHOWN)).isEqualTo(shownByTheRelease);
      drain(broker);
      assertThat(rows(broker.database(), LEFT)).containsExactly("0|0");

      others.find();
      assertThat(broker.output()).doesNotContain("ERROR");
    }
  }

  private static void drain(BrokerProcess broker) throws JMSException {
    try (Connection connection = broker.connect(Client.CORE)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer consumer = session.createConsumer(session.createQueue("backlog"));
      for (int n = 1; n <= MESSAGES; n++) {
        Message message = consumer.receive(Wait.PATIENCE.toMillis());
        assertThat(message).as("message %d", n).isNotNull();
        assertThat(Integer.parseInt(message.getBody(String.class))).isEqualTo(n);
        if (n % 1000 == 0) session.commit();
      }
    }
  }
}
