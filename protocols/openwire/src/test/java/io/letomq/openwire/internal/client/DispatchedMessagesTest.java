package io.letomq.openwire.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.session.Delivery;
import io.letomq.openwire.internal.client.DispatchedMessages.Dispatched;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.junit.jupiter.api.Test;

/** Against a client that receives, takes, recovers, gives up, acknowledges and closes at random. */
class DispatchedMessagesTest {
  private static final int SEEDS = 10_000;
  private static final Comparator<Dispatched> AS_WRITTEN =
      Comparator.comparingLong(message -> message.sequence);
  private static final Comparator<Dispatched> BY_PRIORITY =
      Comparator.<Dispatched>comparingInt(message -> -message.priority).thenComparing(AS_WRITTEN);

  @Test
  void aClientThatKeepsTheOrderGetsAgainJustWhatItHasNotSettled() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Client client = new Client(seed, AS_WRITTEN);
      client.held.takeProbablySettled(client.lastTaken);

      assertThat(client.held.all())
          .as("seed %d", seed)
          .containsExactlyElementsOf(
              client.ids.keySet().stream()
                  .filter(message -> !client.settled.containsKey(message))
                  .sorted(AS_WRITTEN)
                  .toList());
    }
  }

  @Test
  void aClientThatSortsLosesNothing() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Client client = new Client(seed, BY_PRIORITY);

      for (Dispatched message : client.removedForGood)
        assertThat(client.settled.get(message))
            .as("seed %d", seed)
            .isEqualTo(MessageAck.STANDARD_ACK_TYPE);
    }
  }

  private static final class Client {
    final UUID broker = new UUID(0, 0);
    final DispatchIds source = new DispatchIds(broker);
    final DispatchedMessages held = new DispatchedMessages(source);
    final Map<Dispatched, MessageId> ids = new HashMap<>();
    final Map<Dispatched, Byte> settled = new HashMap<>();
    final List<Dispatched> removedForGood = new ArrayList<>();
    final List<Dispatched> taken = new ArrayList<>();
    long lastTaken = -1;

    Client(int seed, Comparator<Dispatched> order) {
      Random random = new Random(seed);
      Queue<Dispatched> onTheWire = new ArrayDeque<>();
      Queue<Dispatched> prefetched = new PriorityQueue<>(order);
      for (int steps = 20 + random.nextInt(200); steps > 0; steps--) {
        int step = random.nextInt(40);
        if (step < 12) onTheWire.add(write(random.nextInt(2 + seed % 5)));
        else if (step < 24 && !onTheWire.isEmpty()) prefetched.add(onTheWire.remove());
        else if (step < 35 && !prefetched.isEmpty()) {
          lastTaken = prefetched.element().sequence;
          taken.add(prefetched.remove());
        } else if (step < 35 || taken.isEmpty()) continue;
        else if (step < 38) send(MessageAck.STANDARD_ACK_TYPE);
        else if (step == 38) send(MessageAck.POISON_ACK_TYPE);
        else {
          prefetched.addAll(taken);
          send(MessageAck.REDELIVERED_ACK_TYPE);
        }
      }
    }

    private Dispatched write(int priority) {
      long number = ids.size() + 1L;
      Delivery delivery =
          (Delivery)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Delivery.class},
                  (proxy, method, arguments) -> number);
      ProducerId producer = new ProducerId();
      producer.setConnectionId("ID:" + broker);
      MessageId id = source.next(producer, delivery);
      var message =
          new Dispatched(delivery, id.getBrokerSequenceId(), priority, new QueueFeed(null));
      ids.put(message, id);
      held.add(message);
      return message;
    }

    private void send(byte type) {
      MessageAck ack = new MessageAck();
      ack.setAckType(type);
      ack.setFirstMessageId(ids.get(taken.get(0)));
      ack.setLastMessageId(ids.get(taken.get(taken.size() - 1)));
      ack.setMessageCount(taken.size());
      List<Dispatched> meant = held.meantBy(ack, held.range(ack));
      if (ack.isRedeliveredAck()) meant.forEach(message -> message.redelivered = true);
      else {
        taken.forEach(message -> settled.put(message, type));
        meant.forEach(held::remove);
        if (ack.isStandardAck()) removedForGood.addAll(meant);
      }
      taken.clear();
    }
  }
}
