package io.letomq.transport;

import static io.netty.channel.SelectStrategy.SELECT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class IdleYieldTest {
  private int yields;
  private final IdleYield idle = new IdleYield(() -> yields++);
  private final EmbeddedChannel socket = new EmbeddedChannel(idle.newStreamDetector());

  @Test
  void aClientThatWaitsForEachAnswerCausesNoYield() throws Exception {
    for (int i = 0; i < 10; i++) {
      socket.writeInbound("send");
      assertThat(idle.calculateStrategy(() -> 0, false)).isEqualTo(SELECT);
      socket.writeOutbound("confirmation");
    }
    assertThat(yields).isZero();
  }

  @Test
  void aStreamCausesOneYieldOnceTheLoopHasNothingToDo() throws Exception {
    for (int i = 0; i < 10; i++) socket.writeInbound("send");
    assertThat(idle.calculateStrategy(() -> 0, true)).isZero();
    assertThat(idle.calculateStrategy(() -> 2, false)).isEqualTo(2);
    assertThat(yields).isZero();

    for (int i = 0; i < 3; i++)
      assertThat(idle.calculateStrategy(() -> 0, false)).isEqualTo(SELECT);
    assertThat(yields).isEqualTo(1);
  }
}
