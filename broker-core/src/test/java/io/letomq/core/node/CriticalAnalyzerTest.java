package io.letomq.core.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.node.CriticalSettings.StallPolicy;
import io.letomq.core.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CriticalAnalyzerTest {
  private static final int CHECKS_PER_TIMEOUT = 10;

  private final List<String> actions = new ArrayList<>();
  private CriticalAnalyzer analyzer;

  @Test
  void aLoopThatAnswersNeverTrips() {
    analyze(StallPolicy.HALT).watchLoop("loop", Runnable::run);
    check(100);
    assertThat(actions).isEmpty();
  }

  @Test
  void aStuckLoopHaltsAtTheTimeoutAndNotBefore() {
    analyze(StallPolicy.HALT).watchLoop("loop", task -> {});
    check(CHECKS_PER_TIMEOUT);
    assertThat(actions).isEmpty();
    check(1);
    assertThat(actions).containsExactly("halt");
  }

  @Test
  void aShutdownThatIsStuckTooEndsInAHalt() {
    analyze(StallPolicy.SHUTDOWN).watch("store", () -> Long.MAX_VALUE);
    check(3 * CHECKS_PER_TIMEOUT - 1);
    assertThat(actions).containsExactly("shut down");
    check(1);
    assertThat(actions).containsExactly("shut down", "halt");
  }

  @Test
  void theLogPolicyEndsNothing() {
    analyze(StallPolicy.LOG).watch("store", () -> Long.MAX_VALUE);
    check(100);
    assertThat(actions).isEmpty();
  }

  @Test
  void aCommitThatAgedInAnOutageGetsAWholeTimeoutAfterIt() {
    AtomicLong stalledNanos = new AtomicLong();
    analyze(StallPolicy.HALT).watch("store", stalledNanos::get);
    for (int outage = 0; outage < 3; outage++) {
      stalledNanos.set(0);
      check(50);
      stalledNanos.set(Long.MAX_VALUE);
      check(CHECKS_PER_TIMEOUT - 1);
    }
    assertThat(actions).isEmpty();
  }

  private CriticalAnalyzer analyze(StallPolicy policy) {
    analyzer =
        new CriticalAnalyzer(
            Settings.NONE.with(CriticalSettings.POLICY, policy),
            problem -> actions.add("shut down"),
            () -> actions.add("halt"));
    return analyzer;
  }

  private void check(int times) {
    for (int i = 0; i < times; i++) analyzer.check();
  }
}
