package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Destination;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A session has sent a reply, which waits for memory, and then acknowledges the request. */
class AcknowledgementOrderTest extends EngineFixture {
  private static final Destination REPLIES = TestClient.queue("replies");
  private static final long ALL_MEMORY = 1L << 30;

  private final MemoryBudget memory = broker.engine().memory();

  @BeforeEach
  void replyAndAcknowledge() {
    client.send(JOBS, "request");
    TestConsumer consumer = client.consume(JOBS);
    TestConsumer.Received request = consumer.take(1).get(0);
    memory.charge(MemoryUse.COMMITS, ALL_MEMORY);
    client.session().send(TestClient.text(REPLIES, "reply"));
    client.session().acknowledge(request.delivery());
    broker.advance(100);
  }

  @Test
  void aCrashThatLosesTheReplyKeepsTheRequest() {
    crash();
    assertThat(client.drain(REPLIES)).isEmpty();
    assertThat(client.drain(JOBS)).containsExactly("request");
  }

  @Test
  void bothTakeEffectThoughTheSessionClosesMeanwhile() {
    var closed = client.session().close();
    broker.advance(100);
    memory.charge(MemoryUse.COMMITS, -ALL_MEMORY);
    broker.await(closed);
    crash();
    assertThat(client.drain(REPLIES)).containsExactly("reply");
    assertThat(client.drain(JOBS)).isEmpty();
  }
}
