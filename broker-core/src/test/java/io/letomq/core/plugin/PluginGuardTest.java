package io.letomq.core.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PluginGuardTest {
  private final PluginGuard patient = new PluginGuard("The plug-in X", Duration.ofMinutes(1));
  private final PluginGuard hasty = new PluginGuard("The plug-in X", Duration.ofMillis(300));

  @Test
  void callsRunOneAtATimeAndInOrder() {
    List<Integer> seen = new ArrayList<>();
    List<Integer> numbers = IntStream.range(0, 1_000).boxed().toList();
    numbers.forEach(number -> patient.call(() -> seen.add(number)));
    assertThat(patient.await(() -> seen)).isEqualTo(numbers);
  }

  @Test
  void anErrorOrANullFailsThatCallAlone() {
    assertThatThrownBy(
            () ->
                patient.await(
                    () -> {
                      throw new StackOverflowError();
                    }))
        .isInstanceOf(PluginException.class)
        .hasMessage("The plug-in X failed: java.lang.StackOverflowError");
    assertThatThrownBy(() -> patient.await(() -> null)).hasMessage("The plug-in X answered null");
    assertThatThrownBy(patient.ask(() -> CompletableFuture.completedFuture(null))::join)
        .hasRootCauseMessage("The plug-in X answered null");
    assertThat(patient.await(() -> "next")).isEqualTo("next");
  }

  @Test
  void aCallThatBlocksIsAbandonedAndTheNextGoesOn() {
    CompletableFuture<String> blocked = hasty.call(new CompletableFuture<String>()::get);
    assertThat(hasty.await(() -> "next")).isEqualTo("next");
    assertThatThrownBy(blocked::join)
        .hasRootCauseMessage("The plug-in X did not answer within 300 ms");
  }

  @Test
  void anAnswerThatNeverComesIsGivenUp() {
    assertThatThrownBy(hasty.ask(CompletableFuture<String>::new)::join)
        .hasRootCauseMessage("The plug-in X did not answer within 300 ms");
  }

  @Test
  void callsThatIgnoreAnInterruptHoldFewThreads() {
    CompletableFuture<String> release = new CompletableFuture<>();
    for (int i = 0; i < PluginGuard.MAX_ABANDONED; i++) hasty.call(release::join);
    assertThatThrownBy(() -> hasty.await(() -> "next")).hasMessageContaining("still hang");

    release.complete("late");
    while (hasty.call(() -> true).handle((answer, failure) -> failure != null).join())
      Thread.yield();
  }
}
