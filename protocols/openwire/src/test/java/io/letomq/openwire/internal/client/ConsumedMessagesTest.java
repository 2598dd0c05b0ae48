package io.letomq.openwire.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.openwire.internal.client.DispatchedMessages.Dispatched;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a client that receives, takes and acknowledges at random moments. */
class ConsumedMessagesTest {
  private static final int MESSAGES = 30;
  private static final Comparator<Dispatched> AS_WRITTEN =
      Comparator.comparingLong(message -> message.sequence);
  private static final Comparator<Dispatched> BY_PRIORITY =
      Comparator.<Dispatched>comparingInt(message -> -message.priority).thenComparing(AS_WRITTEN);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingIsSettledThatWasNotTakenAndAllIsInTheEnd(boolean sorts) {
    for (int seed = 0; seed < 1000; seed++) run(seed, sorts ? BY_PRIORITY : AS_WRITTEN);
  }

  private static void run(int seed, Comparator<Dispatched> order) {
    Random random = new Random(seed);
    int priorities = 2 + seed % 5;
    ConsumedMessages consumed = new ConsumedMessages();
    List<Dispatched> held = new ArrayList<>();
    Queue<Dispatched> onTheWire = new ArrayDeque<>();
    Queue<Dispatched> prefetched = new PriorityQueue<>(order);
    List<Dispatched> taken = new ArrayList<>();
    int written = 0;
    int acknowledged = 0;
    while (acknowledged < MESSAGES) {
      int step = random.nextInt(10);
      if (step < 3 && written < MESSAGES) {
        Dispatched message = new Dispatched(null, ++written, random.nextInt(priorities), null);
        held.add(message);
        onTheWire.add(message);
      } else if (step < 6 && !onTheWire.isEmpty()) prefetched.add(onTheWire.remove());
      else if (step < 9 && !prefetched.isEmpty()) taken.add(prefetched.remove());
      else if (step == 9 && taken.size() > acknowledged) {
        List<Dispatched> meant =
            consumed.among(
                held,
                taken.get(acknowledged),
                taken.get(taken.size() - 1),
                taken.size() - acknowledged);
        acknowledged = taken.size();
        assertThat(meant).as("seed %d", seed).isSubsetOf(taken);
        held.removeAll(meant);
        assertThat(held).as("seed %d", seed).hasSize(written - acknowledged + consumed.undecided());
        if (priorities == 2) assertThat(consumed.undecided()).as("seed %d", seed).isZero();
      }
    }
    assertThat(held).as("seed %d", seed).isEmpty();
  }
}
