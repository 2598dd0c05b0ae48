package io.letomq.stomp.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.Wildcards;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.protocol.FakeEndpoint;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StompConnectionTest {
  private static final Destination JOBS = TestClient.queue("jobs");
  private static final String CONNECT = "CONNECT\naccept-version:1.2\n\n\0";

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final TestClient other = broker.connect();
  private final FakeEndpoint socket = new FakeEndpoint(broker);

  StompConnectionTest() {
    StompConnection.serve(socket, Wildcards.DEFAULT);
  }

  @AfterEach
  void hangUp() {
    socket.hangUp();
  }

  @Test
  void aScriptThatLeavesBeforeItsLoginIsAnsweredStillSends() {
    socket.channel().writeInbound(Unpooled.copiedBuffer(CONNECT + send("jobs", "one"), UTF_8));
    socket.hangUp();

    assertThat(other.drain(JOBS)).containsExactly("one");
  }

  @Test
  void theReceiptOfDisconnectWaitsForEarlierSendsAndFindsTheLoginGone() {
    holdsOneMessage("BLOCK");
    exchange(CONNECT + "SUBSCRIBE\nid:0\ndestination:/queue/mine\nauto-delete:true\n\n\0");
    assertThat(
            exchange(send("jobs", "one") + send("jobs", "two") + "DISCONNECT\nreceipt:bye\n\n\0"))
        .isEmpty();

    List<String> received = new ArrayList<>(other.drain(JOBS));
    socket.advance(1000);
    received.addAll(other.drain(JOBS));

    assertThat(received).containsExactly("one", "two");
    assertThat(written()).isEqualTo("RECEIPT\nreceipt-id:bye\n\n\0");
    assertThat(other.depth("mine")).isEqualTo(-1);
    assertThat(socket.channel().isActive()).isFalse();
  }

  @Test
  void nothingBehindARefusedSendTakesEffect() {
    holdsOneMessage("FAIL");
    other.send(JOBS, "filling");
    other.send(TestClient.queue("in"), "request");
    String delivered =
        exchange(CONNECT + "SUBSCRIBE\nid:0\ndestination:/queue/in\nack:client\n\n\0");
    String id = delivered.replaceFirst("(?s).*\nack:([^\n]+).*", "$1");

    exchange("BEGIN\ntransaction:t\n\n\0SEND\ndestination:/queue/out\ntransaction:t\n\ngathered\0");

    String answer =
        exchange(
            send("out", "before")
                + send("jobs", "refused")
                + send("out", "behind")
                + "ACK\nid:"
                + id
                + "\n\n\0COMMIT\ntransaction:t\n\n\0");

    assertThat(answer).startsWith("ERROR").contains("full");
    assertThat(other.drain(TestClient.queue("out"))).containsExactly("before");
    assertThat(other.depth("in")).isEqualTo(1);
  }

  @Test
  void heartBeatsComeWithinTheAgreedInterval() {
    assertThat(exchange("CONNECT\naccept-version:1.2\nheart-beat:0,1000\n\n\0"))
        .contains("heart-beat:1000,0");

    socket.advance(1000);

    assertThat(written()).isEqualTo("\n");
  }

  private static String send(String queue, String text) {
    return "SEND\ndestination:/queue/" + queue + "\n\n" + text + "\0";
  }

  private String exchange(String frames) {
    socket.receive(frames.getBytes(UTF_8));
    return written();
  }

  private String written() {
    return new String(socket.takeWritten(), UTF_8);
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
