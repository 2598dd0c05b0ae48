package io.letomq.cli.internal.users;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.StoreListener;
import io.letomq.testkit.engine.ManualLoop;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** As in the broker, a right password is known at once and a wrong one only after the hash. */
class LoginThrottleTest {
  private static final long HASH_MS = 100;

  private record Peer(Executor executor, String protocol, String remoteAddress) implements Client {
    @Override
    public void disconnected(BrokerException reason) {}
  }

  private final ManualLoop loop = new ManualLoop();
  private final LoginSource throttled = new LoginThrottle(this::check, name -> false, loop);
  private final CompletableFuture<BrokerEngine> engine =
      BrokerEngine.start(
          BrokerConfig.DEFAULT,
          new MemoryStore(new MemoryState(), new StoreListener() {}),
          throttled,
          loop,
          new Random(1));
  private int port;
  private int hashes;

  @Test
  void twoSlipsCostNothing() {
    guess(2);
    loop.advance(HASH_MS);
    assertThat(connect("127.0.0.1", "ann", "right")).isCompleted();
  }

  @Test
  void theRightPasswordInABurstOfGuessesWaitsItsTurnAndEndsTheWaiting() {
    guess(5);
    List<CompletableFuture<Connection>> together =
        IntStream.range(0, 50).mapToObj(i -> connect("127.0.0.1", "ann", "right")).toList();
    loop.advance(250 + 500 + 1000 - 1);
    assertThat(together).noneMatch(CompletableFuture::isDone);
    loop.advance(1);
    together.forEach(login -> assertThat(login).isCompleted());
    assertThat(connect("127.0.0.1", "ann", "right")).isCompleted();
  }

  @Test
  void aFullLineRefusesOnlyThatNameFromThatHostAndIsForgiven() {
    guess(20);
    assertThatThrownBy(() -> connect("127.0.0.1", "ann", "right").getNow(null))
        .hasMessageContaining("too many wrong passwords");
    assertThat(throttled.logIn(new Credentials.Password("ann", "right"), "127.0.0.1"))
        .isCompletedExceptionally();
    assertThat(connect("127.0.0.2", "ann", "right")).isCompleted();
    assertThat(connect("127.0.0.1", "bob", "right")).isCompleted();
    loop.advance(70_000);
    assertThat(connect("127.0.0.1", "ann", "right")).isCompleted();
  }

  @Test
  void manyNamesFromOneHostAreSlowedAndLockNobodyOut() {
    assertThat(connect("127.0.0.1", "ann", "right")).isCompleted();
    List<CompletableFuture<Connection>> guesses =
        IntStream.range(0, 500).mapToObj(i -> connect("127.0.0.1", "name " + i, "123456")).toList();
    loop.advance(3_000);
    assertThat(connect("127.0.0.1", "ann", "right")).isCompleted();
    assertThat(connect("127.0.0.1", Account.OWNER, "right")).isCompleted();
    assertThat(connect("127.0.0.2", "bob", "right")).isCompleted();
    CompletableFuture<Connection> neighbour = connect("127.0.0.1", "bob", "right");
    assertThat(neighbour).isNotDone();
    loop.advance(12_000);
    assertThat(guesses).allMatch(CompletableFuture::isCompletedExceptionally);
    assertThat(hashes).isBetween(10, 30);
    assertThat(neighbour).isCompleted();
  }

  @Test
  void manyRightNamesFromOneHostNeverPauseForClientsWithOldPasswords() {
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 20; i++) {
        connect("127.0.0.1", "retired " + i, "old");
        loop.advance(round == 0 ? 3_000 : HASH_MS);
      }
    }
    for (int i = 0; i < 200; i++)
      assertThat(connect("127.0.0.1", "device " + i, "right")).isCompleted();
  }

  private void guess(int times) {
    for (int i = 0; i < times; i++) connect("127.0.0.1", "ann", "guess " + i);
  }

  private CompletableFuture<Connection> connect(String host, String user, String password) {
    loop.advance(0);
    port++;
    CompletableFuture<Connection> login =
        engine
            .join()
            .connect(
                new Credentials.Password(user, password),
                new Peer(loop, "amqp", host + ":" + port));
    loop.advance(0);
    return login;
  }

  private CompletableFuture<LoginAnswer> check(Credentials credentials, String host) {
    if (credentials instanceof Credentials.Password login && login.password().equals("right"))
      return completedFuture(
          new LoginAnswer.Accepted(
              new User(login.user(), Set.of()), throttled, null, LoginAnswer.Accepted.FOREVER));
    hashes++;
    CompletableFuture<LoginAnswer> hashed = new CompletableFuture<>();
    loop.schedule(() -> hashed.complete(new LoginAnswer.Rejected()), HASH_MS);
    return hashed;
  }
}
