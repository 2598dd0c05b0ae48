package io.letomq.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.Backlog;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Ledger;
import io.letomq.it.harness.Load;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills and failovers under load, judged by a ledger of every send and receipt. A build runs a few;
 * it/endurance runs as many as it is told. The page cache outlives a kill, so this says nothing of
 * syncing.
 */
class EnduranceTest {
  private static final int KILLS = Integer.getInteger("leto.kills", 2);
  private static final int FAILOVERS = Integer.getInteger("leto.failovers", 2);
  private static final long SEED = Long.getLong("leto.seed", 1);

  /** A message that is in flight at every kill must not go to the dead letters. */
  private static final String ENDLESS_ATTEMPTS =
      "address-settings: [{match: '#', max-delivery-attempts: -1}]";

  private final Ledger ledger = new Ledger();
  private final Random random = new Random(SEED);

  /** Each durable store, unless {@code -Dleto.store} chooses one. */
  static List<Store> stores() {
    return System.getProperty("leto.store") == null
        ? List.of(Store.JOURNAL, Store.H2, Store.POSTGRES, Store.MARIADB)
        : List.of(Store.chosen());
  }

  @ParameterizedTest
  @MethodSource("stores")
  void killsAndAnOrderlyStopLoseNothing(Store store) throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(store).yaml(ENDLESS_ATTEMPTS).start()) {
      try (Load load = load(broker)) {
        for (int kill = 0; kill < KILLS; kill++) {
          runAWhile(load, broker);
          broker.killAndRestart();
        }
        runAWhile(load, broker);
        assertThat(broker.stop()).as(broker.output()).isZero();
      }
      Backlog.drainAndJudge(ledger, broker.start());
      System.out.printf("%s, %d kills, seed %d: %s%n", store, KILLS, SEED, ledger.summary());
    }
  }

  @Test
  void failoversLoseNothing() throws Exception {
    TestDatabase database = Store.newSharedDatabase();
    try (BrokerProcess one = node(database).start();
        BrokerProcess two = node(database)) {
      BrokerProcess live = one;
      try (Load load = load(one, two)) {
        for (int turn = 0; turn < FAILOVERS; turn++) {
          BrokerProcess standby = live == one ? two : one;
          int printedBefore = turn == 0 ? 0 : standby.output().length();
          standby.launch();
          Wait.until(
              "a standby", () -> standby.output().indexOf("Standing by", printedBefore) >= 0);
          assertThat(standby.get("/health/live").statusCode()).isEqualTo(200);
          assertThat(standby.get("/health/ready").statusCode()).isEqualTo(503);
          runAWhile(load, live);
          assertThat(standby.listening()).isFalse();
          if (turn % 2 == 0) live.kill();
          else assertThat(live.stop()).isZero();
          live = standby.awaitLive();
        }
        runAWhile(load, live);
      }
      Backlog.drainAndJudge(ledger, live);
      System.out.printf("%d failovers, seed %d: %s%n", FAILOVERS, SEED, ledger.summary());
    }
  }

  private static BrokerProcess node(TestDatabase database) throws Exception {
    return BrokerProcess.on(database).sharedStore().yaml(ENDLESS_ATTEMPTS).create();
  }

  private Load load(BrokerProcess... brokers) {
    return new Load(ledger, Client.AMQP, Duration.ofSeconds(20), brokers)
        .withProducers()
        .withConsumer();
  }

  private void runAWhile(Load load, BrokerProcess live) throws InterruptedException {
    load.awaitTraffic();
    Thread.sleep(random.nextInt(500));
    assertThat(live.alive()).as(live.output()).isTrue();
  }
}
