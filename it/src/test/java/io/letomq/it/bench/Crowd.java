package io.letomq.it.bench;

import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What many of one thing cost: the time to make each and pass a message through, and the memory.
 */
enum Crowd implements Workload {
  QUEUES {
    @Override
    void gather(Stand stand, int count) throws Exception {
      Connection connection = stand.connect(false);
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(null);
      for (int i = 0; i < count; i++)
        producer.send(route(i).destination(session), session.createTextMessage("for " + i));
      for (int i = 0; i < count; i++) {
        try (MessageConsumer consumer = route(i).consumer(session)) {
          Message message = consumer.receive(Crew.PATIENCE.toMillis());
          if (message == null || !message.getBody(String.class).equals("for " + i)) throw lost(i);
        }
      }
    }
  },

  /** Over MQTT, whose clients need no thread each. */
  CONNECTIONS {
    @Override
    void gather(Stand stand, int count) throws Exception {
      List<MqttLine> lines = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        lines.add(stand.own(new MqttLine(stand.broker().port(), route(i), "client-" + i)));
        lines.get(i).subscribe();
      }
      for (int i = 0; i < count; i++) {
        try (var sender = new MqttLine(stand.broker().port(), route(i), "sender")) {
          sender.send(0, Payload.STANDARD.body(i));
          sender.awaitConfirm(0);
        }
        if (!Arrays.equals(lines.get(i).receive(Crew.PATIENCE), Payload.STANDARD.body(i)))
          throw lost(i);
      }
      // Its ping is answered next, so a message too many fails it.
      for (MqttLine line : lines) line.disconnect();
    }
  };

  abstract void gather(Stand stand, int count) throws Exception;

  @Override
  public Outcome run(Stand stand, Plan plan) throws Exception {
    stand.broker().start();
    Usage start = stand.usage();
    gather(stand, plan.count);
    Usage used = stand.usage().since(start);
    return new Outcome()
        .lower("", "s for " + plan.count, used.clock())
        .lower(".cpu", "server CPU s", used.server())
        .lower(".rss", "MiB, broker's peak", Proc.mebibytes(stand.broker().pid(), "VmHWM"));
  }

  static Route route(int index) {
    return new Route("bench." + index, false);
  }

  static AssertionError lost(int index) {
    return new AssertionError("the message for " + route(index).name() + " never arrived");
  }
}
