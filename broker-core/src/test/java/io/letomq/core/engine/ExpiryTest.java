package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Receiver;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiryTest extends EngineFixture {
  private static final long SCAN_MS = 30_000;

  /** A lifetime of 0 is endless. */
  @ParameterizedTest
  @CsvSource({
    "expiry-delay,500,0,500",
    "expiry-delay,500,900,900",
    "min-expiry-delay,500,100,500",
    "min-expiry-delay,500,900,900",
    "min-expiry-delay,500,0,0",
    "max-expiry-delay,500,100,100",
    "max-expiry-delay,500,900,500",
    "max-expiry-delay,500,0,500",
    "no-expiry,true,100,0"
  })
  void theAddressSetsALifetimeThatOutlivesACrash(
      String setting, String value, long askedMs, long lifetimeMs) {
    addressSettings("jobs", Settings.of(Map.of(setting, value)));
    long nowMs = broker.loop().nowMs();
    client.send(job("a", header -> header.withExpiresAtMs(askedMs == 0 ? 0 : nowMs + askedMs)));
    crash();
    assertThat(client.consume(JOBS).take(1).get(0).message().header().expiresAtMs())
        .isEqualTo(lifetimeMs == 0 ? 0 : nowMs + lifetimeMs);
  }

  @Test
  void eachAddressCanHaveItsOwnExpiryQueue() {
    addressSettings(
        "#",
        set(AddressSettings.EXPIRY_DELAY, "1s")
            .with(AddressSettings.AUTO_CREATE_EXPIRY_RESOURCES, true));
    addressSettings(
        "mail",
        set(AddressSettings.EXPIRY_QUEUE_PREFIX, "old.")
            .with(AddressSettings.EXPIRY_QUEUE_SUFFIX, ".kept"));
    client.send(JOBS, "job");
    client.send(TestClient.queue("mail"), "letter");
    broker.advance(3 * SCAN_MS);
    assertThat(client.drain(Destination.of("ExpiryQueue::EXP.jobs", null))).containsExactly("job");
    assertThat(client.drain(Destination.of("ExpiryQueue::old.mail.kept", null)))
        .containsExactly("letter");
    assertThat(client.depth("ExpiryQueue")).isZero();
  }

  @Test
  void anotherQueueIsServedWhileADeepOneExpires() {
    int count = 20_000;
    Destination other = TestClient.queue("other");
    addressSettings("jobs", set(AddressSettings.EXPIRY_DELAY, "1s"));
    fill(count, EngineFixture::job);
    CompletableFuture<Long> depthWhenServed =
        firstDelivery(other)
            .thenCompose(message -> client.session().queryQueue("jobs"))
            .thenApply(jobs -> jobs.map(QueueInfo::depth).orElseThrow());
    firstDelivery(TestClient.queue("ExpiryQueue"))
        .thenRun(() -> client.session().send(TestClient.text(other, "meanwhile")));
    broker.advance(SCAN_MS);
    assertThat(broker.await(depthWhenServed)).isBetween(1L, count - 1L);
    assertThat(client.depth("ExpiryQueue")).isEqualTo(count);
  }

  /** Completes on the loop, so that what depends on it happens amid the broker's other work. */
  private CompletableFuture<Message> firstDelivery(Destination from) {
    var first = new CompletableFuture<Message>();
    Receiver receiver =
        new Receiver() {
          @Override
          public void deliver(Delivery delivery, Message message) {
            first.complete(message);
          }

          @Override
          public void ended(BrokerException reason) {
            first.completeExceptionally(reason);
          }
        };
    var spec = ConsumerSpec.of(new ConsumerSpec.FromDestination(from));
    broker.await(client.session().consume(spec, receiver)).allow(1, Consumer.UNLIMITED);
    return first;
  }
}
