package io.letomq.mqtt.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionsTest {
  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final Sessions sessions = new Sessions(broker.engine(), broker.loop());
  private final List<String> evicted = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"0,true", "0,false", "60,true", "60,false"})
  void onlyItsOwnUserTakesOverALiveClient(long expirySeconds, boolean cleanStart) {
    broker.await(sessions.claim(claim("ann", true, expirySeconds)));
    CompletableFuture<ConnectRequest.Grant> stranger = sessions.claim(claim("bob", cleanStart, 0));
    broker.advance(1000);
    assertThat(stranger).isCompletedExceptionally();
    assertThat(evicted).isEmpty();
    broker.await(sessions.claim(claim("ann", cleanStart, 0)));
    assertThat(evicted).containsExactly("ann");
  }

  @Test
  void anotherUserMayFollowOneThatIsJustLeaving() {
    ConnectRequest leaving = claim("ann", true, 0);
    broker.await(sessions.claim(leaving));
    CompletableFuture<ConnectRequest.Grant> next = sessions.claim(claim("bob", true, 0));
    broker.advance(10);
    leaving.disconnection().complete(new ConnectRequest.Disconnection(true, 0, List.of()));
    broker.advance(1000);
    assertThat(next).isCompleted();
  }

  private ConnectRequest claim(String user, boolean cleanStart, long expirySeconds) {
    CompletableFuture<ConnectRequest.Disconnection> disconnection = new CompletableFuture<>();
    Runnable evict =
        () -> {
          evicted.add(user);
          disconnection.complete(new ConnectRequest.Disconnection(false, expirySeconds, List.of()));
        };
    return new ConnectRequest(
        "sensor",
        new User(user, Set.of()),
        cleanStart,
        expirySeconds,
        10,
        null,
        evict,
        disconnection);
  }
}
