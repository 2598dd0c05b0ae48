package io.letomq.testkit.sql;

import static io.letomq.testkit.sql.TestNode.ENDLESS_LEASE;
import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.StoreException;
import io.letomq.testkit.DatabaseServer;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.store.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The lease and the commits on a database server that goes away, behind a network that fails. */
public abstract class ServerContract extends LeaseContract {
  protected TestDatabase database;
  protected Relay relay;

  /** The same one for all tests of the class, and no other's. */
  protected abstract DatabaseServer server();

  @Override
  protected Settings newStore(Path instance) throws Exception {
    database = server().newDatabase();
    relay = new Relay(server().port());
    return settings(database);
  }

  @AfterEach
  void closeRelay() throws IOException {
    relay.close();
  }

  @Test
  void anOwnerWhoseConnectionIsGoneIsReplacedWithoutWaitingForItsLease() throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), ENDLESS_LEASE).live();
        Traffic traffic = new Traffic(first.store())) {
      traffic.awaitProgress();
      relay.redirect(Ports.free());
      until(() -> !first.store().isSurelyOwned());

      try (TestNode restarted =
          TestNode.withHa("restarted", database, Map.of("lease", ENDLESS_LEASE)).live()) {
        relay.redirect(server().port());
        assertThat(get(first.lost).problem()).isEqualTo(StoreException.Problem.SUPERSEDED);
        traffic.judge(restarted);
      }
    }
  }

  @Test
  void aReplacedOwnerCommitsNothingMore() throws Exception {
    assertThatALateCommitIsRefused(() -> null);
  }

  protected void assertThatALateCommitIsRefused(Callable<?> tamper) throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), "1s").live()) {
      tamper.call();
      get(first.send(1));
      relay.silence();
      CompletableFuture<Void> late = first.send(2);
      try (TestNode second = TestNode.sharing("second", database, "1s").live()) {
        assertThat(first.store().isSurelyOwned()).isFalse();
        relay.heal();

        Throwable outcome = get(late.handle((done, failure) -> failure));
        assertThat(outcome).as("the late commit").isInstanceOf(StoreException.class);
        assertThat(get(first.lost).problem()).isEqualTo(StoreException.Problem.SUPERSEDED);
        get(second.send(3));
        assertThat(second.positions()).containsExactly(1L, 3L);
      }
    }
  }

  @Test
  void anOwnerThatIsCutOffFromItsStandbysDatabaseStepsDown() throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), "2s").live();
        TestNode second = TestNode.sharing("second", database, "2s");
        Traffic traffic = new Traffic(first.store())) {
      until(() -> !first.standbys.isEmpty());
      relay.silence();

      assertThat(get(first.lost).problem()).isEqualTo(StoreException.Problem.SUPERSEDED);
      second.live();
      relay.heal();
      traffic.judge(second);
    }
  }

  @Test
  void commitsAndReadsWaitOutARestartAndACrash() throws Exception {
    try (TestNode node = TestNode.alone(settings(database));
        Traffic traffic = new Traffic(node.store())) {
      for (Runnable outage : List.<Runnable>of(server()::stop, server()::crash)) {
        traffic.awaitProgress();
        outage.run();
        until(() -> !node.reachable);
        assertThat(node.store().isSurelyOwned()).isFalse();
        CompletableFuture<List<Entry>> page =
            node.store().read(Page.after(Samples.slot(1, 0), 1, 1));
        server().start();
        assertThat(get(page)).hasSize(1);
        until(() -> node.reachable && node.store().isSurelyOwned());
      }
      traffic.awaitProgress();
      traffic.judge(node);
    }
  }

  @Test
  void aCommitWhoseReplyIsLostIsAppliedOnce() throws Exception {
    try (TestNode node = TestNode.alone(settings(relayed()));
        Traffic traffic = new Traffic(node.store())) {
      for (int round = 0; round < 10; round++) {
        traffic.awaitProgress();
        relay.loseReplies();
        until(
            () ->
                Long.parseLong(
                        rows(settings(database), instance, "select quiet_ms from store_lease")
                            .get(0))
                    > 50);
        relay.heal();
      }
      traffic.awaitProgress();
      traffic.judge(node);
    }
  }

  @Test
  void aCommitThatStallsInASilentNetworkIsSentAgainPastItsOwnLocks() throws Exception {
    try (TestNode node = TestNode.alone(settings(relayed())).live()) {
      get(node.send(1));
      LargeBody body = new LargeBody(1, 1_000_000);
      relay.stallAfter(100_000);

      node.commit(Samples.chunks(body));

      assertThat(get(node.store().readChunk(1, 3))).contains(Samples.chunk(body, 3));
    }
  }

  @Test
  void openingWaitsForADatabaseThatIsNotUp() throws Exception {
    relay.redirect(Ports.free());
    try (TestNode node = TestNode.alone(settings(relayed()))) {
      assertThatThrownBy(() -> node.opened.get(1, SECONDS)).isInstanceOf(TimeoutException.class);
      relay.redirect(server().port());
      get(node.send(1));
      assertThat(node.positions()).containsExactly(1L);
    }
  }

  /** The database, behind {@link #relay}. */
  protected TestDatabase relayed() {
    return database.via(relay.port());
  }
}
