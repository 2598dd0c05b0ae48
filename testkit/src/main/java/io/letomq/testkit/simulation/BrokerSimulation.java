package io.letomq.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Entry;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One seed's history of the real engine on a real store, on one thread. In each round, clients act
 * while the threads interleave at random and the process may end at any step; then all settles and
 * the model judges it.
 */
public final class BrokerSimulation {
  private static final int SETTLING_TICKS = 6;
  private static final int LONGEST_DELAY_ROUNDS = 7;

  /** Below what the broker lets a consumer leave unsettled when memory has run out. */
  private static final int DRAINING_CREDIT = 500;

  private final Random random;
  private final Topology topology;
  private final Habits habits;
  private final Model model;
  private final SimulatedStorage storage;
  private final HistoryCheck history = new HistoryCheck();
  private final Referee referee = new Referee();
  private final Set<Long> largeBodyIds = new TreeSet<>();
  private final SimulatedClient[] clients;
  private final int faultRate;
  private BrokerRun process;
  private SimulatedClient inspector;
  private boolean draining;

  public BrokerSimulation(long seed, Function<Random, SimulatedStorage> newStorage) {
    random = Seeds.random(seed);
    topology = new Topology(random, seed % 3 == 0);
    habits = new Habits(random);
    model = new Model(topology);
    storage = newStorage.apply(random);
    clients = new SimulatedClient[random.nextInt(1, 4)];
    faultRate = habits.pick(List.of(4, 10, 10, 40));
  }

  public void run(int rounds) {
    try {
      start(Rounds.startMs(model.round()));
      for (int round = 0; round < rounds; round++) playRound(round % 40 < 20);
      drain();
    } catch (AssertionError | RuntimeException fault) {
      throw new AssertionError(
          "in round %d, %s%n%s%n%s"
              .formatted(model.round(), fault.getMessage(), topology, referee.trace()),
          fault);
    }
  }

  private void playRound(boolean sendsMuch) {
    int actions = random.nextInt(1, habits.happens(3) ? habits.maxActions : 6);
    int faultAt = habits.happens(faultRate) ? random.nextInt(random.nextInt(actions) + 1) : -1;
    for (int action = 0; action < actions; action++) {
      if (process.hasEnded()) restart();
      client(random.nextInt(clients.length)).act(sendsMuch);
      for (int steps = random.nextInt(habits.happens(4) ? 40 : 4); steps > 0; steps--)
        process.step();
      if (habits.happens(10)) tick(1);
      if (habits.happens(100)) reconfigure();
      if (action == faultAt) injectFault();
    }
    endRound();
  }

  private SimulatedClient client(int number) {
    if (clients[number] == null || clients[number].isGone())
      clients[number] = new SimulatedClient(number, process, random, habits, model, referee);
    return clients[number];
  }

  private void tick(long millis) {
    process.threads.advanceTo(process.threads.nowMs() + millis);
  }

  /** A new memory limit must change nothing that a client can see. */
  private void reconfigure() {
    referee.note("a new configuration");
    referee.await(
        "reconfiguring",
        process.engine().reconfigure(topology.config()),
        (done, failure) -> assertThat(failure).isNull());
  }

  private void injectFault() {
    if (habits.happens(7)) {
      referee.note("a stop");
      stop();
    } else {
      referee.note(storage.injectFault());
    }
  }

  private void stop() {
    process.engine().stop();
    process.runToRest();
    process.store.close();
    storage.kill();
  }

  /** Lets everything settle, has the model judge it, and starts the next round. */
  private void endRound() {
    while (!settle() || !inspect()) restart();
    if (!draining && habits.happens(8) && inspector.toggleSubscription()) {
      while (!settle() || !inspect()) restart();
    }
    model.nextRound();
    referee.note("round " + model.round());
    process.threads.advanceTo(Rounds.startMs(model.round()));
  }

  private boolean settle() {
    process.runToRest();
    storage.mend();
    for (int tick = 0; tick < SETTLING_TICKS; tick++) {
      process.runToRest();
      tick(Topology.SCAN_PERIOD_MS);
    }
    if (!answered()) return false;
    model.confirmAll();
    if (topology.keepsHistory) history.note(model);

    return true;
  }

  private boolean inspect() {
    for (QueueModel queue : model.queues()) {
      if (habits.happens(30) || queue.ready().stream().anyMatch(queue::mayDisplace))
        inspector.browse(queue);
    }
    if (!answered()) return false;
    model.queues().forEach(inspector::checkDepth);
    return answered();
  }

  /** False if the process ended first. */
  private boolean answered() {
    process.runToRest();
    if (process.hasEnded()) return false;
    referee.requireAllAnswered();
    return true;
  }

  private void restart() {
    // An engine that has lost its store must confirm nothing more.
    process.runToRest();
    storage.kill();
    storage.betweenProcesses();
    start(process.threads.nowMs());
  }

  private void start(long nowMs) {
    referee.note("a start");
    referee.forgetRequests();
    Arrays.fill(clients, null);
    boolean wasFull = process != null && process.hasBeenFull;
    process = new BrokerRun(random, storage, largeBodyIds, referee, nowMs);
    Map<String, List<Entry>> stored = storage.readingAtOnce(process.store::entriesByQueue);
    if (topology.keepsHistory) history.restarted(stored, model.round(), wasFull);
    model.restarted(stored, process.store.recover().prepared());
    process.startEngine(topology.config());
    if (process.engine() == null) {
      storage.mend();
      answered();
    }
    inspector = new SimulatedClient(-1, process, random, habits, model, referee);
  }

  private void closeClients() {
    for (SimulatedClient client : clients) {
      if (client != null && !client.isGone()) client.close(true);
    }
    endRound();
  }

  /**
   * No more large bodies may be stored than there are large messages in queues and prepared
   * branches.
   */
  private void requireNoStrayChunks() {
    Stream<Sent> queued =
        model.queues().stream()
            .flatMap(queue -> queue.copies.values().stream())
            .map(copy -> copy.sent);
    Stream<Sent> prepared =
        model.resolvableBranches().stream().flatMap(branch -> branch.sends.stream());
    long needed =
        Stream.concat(queued, prepared).filter(sent -> sent.uploadBytes() > 0).distinct().count();
    List<CompletableFuture<Optional<byte[]>>> chunks =
        storage.readingAtOnce(
            () -> largeBodyIds.stream().map(id -> process.store.readChunk(id, 0)).toList());
    if (process.hasEnded()) return;
    assertThat(chunks.stream().filter(chunk -> chunk.join().isPresent()).count())
        .as("large bodies in the store")
        .isEqualTo(needed);
  }

  /** A broker that is safe but stuck must fail too, and so must one that leaves anything behind. */
  private void drain() {
    draining = true;
    storage.calm();
    closeClients();
    if (!topology.keepsHistory) requireNoStrayChunks();
    storage.kill();
    restart();
    while (!model.resolvableBranches().isEmpty()) client(0).resolveBranch();
    endRound();
    List<SimulatedConsumer> consumers =
        model.queues().stream().map(queue -> client(0).openConsumer(queue, null)).toList();
    endRound();
    for (int quietRounds = 0; quietRounds < LONGEST_DELAY_ROUNDS; quietRounds++) {
      for (SimulatedConsumer consumer : consumers)
        consumer.allow(DRAINING_CREDIT - (int) (consumer.state.allowed - consumer.state.received));
      endRound();
      for (SimulatedConsumer consumer : consumers) {
        if (consumer.holdsAny()) quietRounds = 0;
        while (consumer.holdsAny()) client(0).acknowledge(consumer);
      }
    }
    closeClients();
    for (int round = 0; topology.keepsHistory && round < HistoryCheck.AGEING_ROUNDS; round++)
      endRound();
    // A queue that keeps its messages may keep some at hand.
    if (model.queues().stream().allMatch(queue -> queue.copies.isEmpty()))
      process.memory().requireAllGivenBack();
    requireNoStrayChunks();
    storage.kill();
    restart();
    for (QueueModel queue : model.queues()) {
      if (!queue.rules.is(QueueRules.Trait.NON_DESTRUCTIVE))
        assertThat(queue.copies.values()).as("left in %s", queue.rules.name()).isEmpty();
    }
  }
}
