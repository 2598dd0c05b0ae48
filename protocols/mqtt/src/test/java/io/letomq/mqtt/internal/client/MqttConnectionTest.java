package io.letomq.mqtt.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.mqtt.internal.state.Sessions;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.protocol.FakeEndpoint;
import java.lang.reflect.Proxy;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MqttConnectionTest {
  private static final String CONNECT_3 = "100d00044d5154540402003c000163";
  private static final String CONNECT_5 = "100e00044d5154540502003c00000163";
  private static final String ACCEPTED = "20020000";
  private static final String RECEIVE_MAXIMUM_100 = "210064";
  private static final String RETAIN_X_ON_A = "3306000161000178";

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final FakeEndpoint socket = new FakeEndpoint(broker);

  @AfterEach
  void hangUp() {
    socket.hangUp();
  }

  @Test
  void packetsBehindConnectWaitForTheLogin() {
    serve();

    assertThat(exchange(CONNECT_3 + "c000")).isEqualTo(ACCEPTED + "d000");
  }

  @ParameterizedTest
  @CsvSource({"BLOCK, true", "FAIL, false"})
  void theReceiveMaximumIsSmallWhereAnAddressMayBlock(String policy, boolean small) {
    holdsOneMessage(policy);
    serve();

    String answer = exchange(CONNECT_5);

    assertThat(answer).startsWith("20");
    assertThat(answer.contains(RECEIVE_MAXIMUM_100)).isEqualTo(small);
  }

  @Test
  void aRetainedMessageFollowsTheSubscriptionsAnswer() {
    serve();
    assertThat(exchange(CONNECT_3 + RETAIN_X_ON_A)).isEqualTo(ACCEPTED + "40020001");

    assertThat(exchange("8206000200016100")).isEqualTo("9003000200" + "310400016178");
  }

  @Test
  void afterAStartARetainedMessageWaitsUntilTheOthersAreCounted() {
    CompletableFuture<Void> slowRead = new CompletableFuture<>();
    TestBroker slow =
        new TestBroker(BrokerConfig.DEFAULT, 1, store -> withRetainedReadsAfter(slowRead, store));
    FakeEndpoint client = new FakeEndpoint(slow);
    MqttConnection.serve(client, new Sessions(slow.engine(), slow.loop()));

    client.receive(HexFormat.of().parseHex(CONNECT_3 + RETAIN_X_ON_A + "c000"));
    assertThat(client.takeWritten()).asHexString().isEqualTo(ACCEPTED);

    slowRead.complete(null);
    assertThat(client.takeWritten()).asHexString().contains("40020001", "D000");
  }

  private static StorageManager withRetainedReadsAfter(
      CompletableFuture<Void> ready, StorageManager store) {
    return (StorageManager)
        Proxy.newProxyInstance(
            StorageManager.class.getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(store, arguments);
              return method.getName().equals("readRecords") && arguments[0].equals("mqtt.retained")
                  ? ready.thenCompose(done -> (CompletableFuture<?>) result)
                  : result;
            });
  }

  private String exchange(String packets) {
    socket.receive(HexFormat.of().parseHex(packets));
    return HexFormat.of().formatHex(socket.takeWritten());
  }

  private void serve() {
    MqttConnection.serve(socket, new Sessions(broker.engine(), broker.loop()));
  }

  private void holdsOneMessage(String policy) {
    Settings settings =
        Settings.NONE
            .with(AddressSettings.MAX_SIZE_MESSAGES, 1)
            .with(AddressSettings.ADDRESS_FULL_POLICY, policy);
    broker.reconfigure(
        BrokerConfig.DEFAULT.withAddressSettings(List.of(new BrokerConfig.Rule("jobs", settings))));
  }
}
