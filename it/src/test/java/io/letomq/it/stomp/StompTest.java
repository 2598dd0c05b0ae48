package io.letomq.it.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp.Frame;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the STOMP specifications demand. On PostgreSQL, where a test can stall the store. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StompTest {
  private BrokerProcess broker;
  private String name;
  private String queue;
  private String topic;
  private RawStomp producer;

  @BeforeAll
  void start() throws IOException {
    broker =
        BrokerProcess.on(Store.POSTGRES)
            .acceptorKeys("anycast-prefix: jms.queue.\nmulticast-prefix: jms.topic.")
            .yaml("address-queue-scan-period: 200ms")
            .start();
  }

  @BeforeEach
  void chooseNames() throws IOException {
    name = "n" + UUID.randomUUID().toString().substring(0, 8);
    queue = "/queue/" + name;
    topic = "/topic/" + name;
    producer = connect();
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"1.0|a:b\\nc\\d", "1.1|a\\cb\\nc\\\\d", "1.0,1.1,1.2,2.0|a\\cb\\nc\\\\d"})
  void eachVersionEscapesAndAcknowledgesInItsOwnWay(String versions, String shown)
      throws IOException {
    producer.send(queue, "1", "note:a\\cb\\nc\\\\d").send(queue, "2");
    RawStomp consumer = connect("accept-version:" + versions).subscribe(queue, "ack:client");
    Frame first = consumer.message();
    assertThat(first.headers())
        .containsEntry("note", shown)
        .containsEntry("destination", queue)
        .containsEntry("subscription", "1");
    String messageId = "message-id:" + first.header("message-id");
    if (versions.equals("1.0")) consumer.request("ACK", messageId);
    else if (versions.equals("1.1")) consumer.request("ACK", messageId, "subscription:1");
    else consumer.request("ACK", "id:" + first.header("ack"));
    consumer.disconnect();
    assertThat(connect().subscribe(queue).texts(1)).containsExactly("2");
  }

  @Test
  void version12MayNameAMessageByItsMessageId() throws IOException {
    producer.send(queue, "1").send(queue, "2");
    RawStomp consumer = connect().subscribe(queue, "ack:client-individual");
    Frame first = consumer.message();
    Frame second = consumer.message();
    consumer.request("ACK", "id:" + first.header("message-id"));
    consumer.request("NACK", "id:" + second.header("message-id")).disconnect();
    Frame again = connect().subscribe(queue).message();
    assertThat(again.text()).isEqualTo("2");
    assertThat(again.header("redelivered")).isEqualTo("true");
  }

  @ParameterizedTest
  @CsvSource({"auto-delete:true", "exclusive:true"})
  void aQueueThatIsToEndWithItsSubscribersDoes(String header) throws IOException {
    RawStomp user = connect().subscribe(queue, "ack:client", header);
    producer.send(queue, "unread");
    user.disconnect();
    producer.send(queue, "new");
    assertThat(connect().subscribe(queue).texts(1)).containsExactly("new");
  }

  @ParameterizedTest
  @CsvSource({"auto-delete:true", "x-expires:100"})
  void aQueueThatASendMadeGoesAfterItsFirstSubscriber(String header) throws Exception {
    producer.send(queue, "early", header);
    RawStomp user = connect().subscribe(queue, "ack:client");
    assertThat(user.texts(1)).containsExactly("early");
    user.disconnect();
    Wait.until(
        "the queue's deletion", () -> broker.output().contains("unused queue '" + name + "'"));
  }

  @Test
  void autoDeleteLeavesAQueueThatExistsAlone() throws IOException {
    producer.send(queue, "kept");
    connect().subscribe(queue, "ack:client", "auto-delete:true").disconnect();
    assertThat(connect().subscribe(queue).texts(1)).containsExactly("kept");
  }

  @ParameterizedTest
  @CsvSource({"auto,4", "client,3 4", "client-individual,1 3 4"})
  void theAckModeDecidesWhatReturns(String mode, String remaining) throws IOException {
    producer.send(queue, "1").send(queue, "2").send(queue, "3");
    RawStomp consumer = connect().subscribe(queue, "ack:" + mode);
    Frame second = List.of(consumer.message(), consumer.message(), consumer.message()).get(1);
    if (!mode.equals("auto")) consumer.request("ACK", "id:" + second.header("ack"));
    consumer.disconnect();
    String[] expected = remaining.split(" ");
    assertThat(producer.send(queue, "4").subscribe(queue).texts(expected.length))
        .containsExactly(expected);
  }

  @Test
  void aRefusedMessageComesAgainAndEndsAsADeadLetter() throws IOException {
    producer.send(queue, name).subscribe(queue, "ack:client-individual");
    for (int attempt = 1; attempt <= 10; attempt++) {
      Frame message = producer.message();
      assertThat(message.header("redelivered")).isEqualTo("" + (attempt > 1));
      producer.request("NACK", "id:" + message.header("ack"));
    }
    assertThat(connect().subscribe("/queue/DLQ").message().headers())
        .containsEntry("_AMQ_ORIG_ADDRESS", name);
  }

  @Test
  void aTransactionCoversSendsAndAcknowledgements() throws IOException {
    RawStomp worker = connect().send(queue, "in").subscribe(queue, "ack:client");
    String ack = "id:" + worker.message().header("ack");
    worker
        .request("BEGIN", "transaction:t")
        .request("ACK", ack, "transaction:t")
        .send(queue, "aborted", "transaction:t")
        .request("ABORT", "transaction:t");
    worker
        .request("BEGIN", "transaction:t")
        .request("ACK", ack, "transaction:t")
        .send(queue, "out", "transaction:t");
    worker.request("UNSUBSCRIBE", "id:1").request("COMMIT", "transaction:t");
    worker.request("BEGIN", "transaction:u").send(queue, "abandoned", "transaction:u").disconnect();
    assertThat(producer.send(queue, "last").subscribe(queue).texts(2))
        .containsExactly("out", "last");
  }

  @Test
  void aTransactionCannotCommitWorkOnAMessageThatHasGoneBack() throws IOException {
    RawStomp worker = connect().send(queue, "in").subscribe(queue, "ack:client");
    String ack = "id:" + worker.message().header("ack");
    worker
        .request("BEGIN", "transaction:t")
        .send(queue, "out", "transaction:t")
        .request("UNSUBSCRIBE", "id:1")
        .write("ACK", "", ack, "transaction:t")
        .write("COMMIT", "", "transaction:t", "receipt:committed");
    assertThat(worker.expectError().text()).contains("rolled back");
    assertThat(producer.send(queue, "last").subscribe(queue).texts(2))
        .containsExactly("in", "last");
  }

  @Test
  void aNarrowWindowLeavesMessagesForOthers() throws IOException {
    producer.send(queue, "1").send(queue, "2");
    assertThat(connect().subscribe(queue, "ack:client", "consumer-window-size:0").texts(1))
        .containsExactly("1");
    assertThat(producer.subscribe(queue).texts(1)).containsExactly("2");
  }

  @Test
  void aDurableSubscriptionCollectsWhatItsSelectorWantsUntilItIsRemoved() throws IOException {
    String[] durable = {"durable-subscription-name:news", "selector:colour = 'red'"};
    connect("client-id:" + name).subscribe(topic + ".*", durable).disconnect();
    producer.send(topic + ".a", "sky", "colour:blue").send(topic + ".b", "rose", "colour:red");
    RawStomp returned = connect("client-id:" + name).subscribe(topic + ".*", durable);
    assertThat(returned.message())
        .returns("rose", Frame::text)
        .returns(topic + ".b", message -> message.header("destination"));
    returned.request("UNSUBSCRIBE", "id:1", durable[0]).send(topic + ".b", "unheard", "colour:red");
    assertThat(
            returned
                .subscribe(topic + ".*", durable)
                .send(topic + ".b", "new", "colour:red")
                .texts(1))
        .containsExactly("new");
  }

  @Test
  void aDurableSubscriptionIsRemovedAndMadeAgainWithoutAwaitingReceipts() throws IOException {
    String[] subscription = {"id:1", "destination:" + topic, "durable-subscription-name:news"};
    connect("client-id:" + name).request("SUBSCRIBE", subscription).disconnect();
    producer.send(topic, "old");
    RawStomp hasty =
        connect("client-id:" + name)
            .write("UNSUBSCRIBE", "", subscription)
            .write("SUBSCRIBE", "", subscription)
            .write("UNSUBSCRIBE", "", "id:1")
            .write("SUBSCRIBE", "", subscription);
    assertThat(hasty.send(topic, "new").texts(1)).containsExactly("new");
  }

  @Test
  void theAcceptorsPrefixesChooseTheRoutingTypeAndAreTakenOff() throws IOException {
    assertThat(producer.send("jms.queue." + name, "job").subscribe(queue).texts(1))
        .containsExactly("job");
    RawStomp listener = connect().subscribe("jms.topic." + name + ".*");
    producer.send(topic + ".a", "news");
    assertThat(listener.message().header("destination")).isEqualTo("jms.topic." + name + ".a");
  }

  @Test
  void unsubscribingCannotDeleteAnOrdinaryQueue() throws IOException {
    producer.send(queue + ".new", "order");
    RawStomp careless =
        connect("client-id:" + name).write("UNSUBSCRIBE", "", "durable-subscription-name:new");
    assertThat(careless.expectError().text()).contains("no durable subscription");
    assertThat(producer.subscribe(queue + ".new").texts(1)).containsExactly("order");
  }

  @Test
  void largeBodiesPassWithAndWithoutALength() throws IOException {
    byte[] binary = new byte[3 << 20];
    new Random(1).nextBytes(binary);
    String text = "世界".repeat(300_000);
    producer.send(queue, binary, "persistent:true").send(queue, text).subscribe(queue);
    assertThat(Arrays.equals(producer.message().body(), binary)).isTrue();
    assertThat(producer.message().text().equals(text)).isTrue();
  }

  @Test
  void aScriptMayWriteEverythingAndLeaveWithoutReading() throws IOException {
    new RawStomp(broker.port())
        .offerLogin()
        .write("SEND", "hasty", "destination:" + queue)
        .flush()
        .close();
    assertThat(producer.subscribe(queue).texts(1)).containsExactly("hasty");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SEND|x:y|destination", "SUBSCRIBE|destination:a|'id'", "UNSUBSCRIBE|id:9|no subscription",
        "ACK|id:nonsense|no message", "COMMIT|transaction:t|BEGIN", "CONNECT|x:y|already"
      })
  void aSenselessFrameGetsAnErrorAfterTheEarlierReceipts(
      String command, String header, String cause) throws IOException {
    producer
        .write("SEND", "", "destination:" + queue, "persistent:true", "receipt:good")
        .write(command, "", "receipt:bad", header)
        .expect("RECEIPT");
    Frame error = producer.expectError();
    assertThat(error.header("receipt-id")).isEqualTo("bad");
    assertThat(error.header("message")).contains(cause);
  }

  @Test
  void aBadLoginOrSilenceEndsInAnError() throws IOException {
    assertThat(
            new RawStomp(broker.port())
                .write("SEND", "", "destination:" + queue)
                .expectError()
                .text())
        .contains("CONNECT");
    assertThat(
            new RawStomp(broker.port())
                .offerLogin("accept-version:9")
                .expectError()
                .header("version"))
        .isEqualTo("1.0,1.1,1.2");
    assertThat(new RawStomp(broker.port()).offerLogin("passcode:guess").expectError().text())
        .isNotEmpty()
        .doesNotContain("guess");
    assertThat(connect("heart-beat:100,0").expectError().text()).contains("silent");
  }

  @Test
  void whileTheStoreStallsHeartBeatsGoOnAndTheReceiptWaits() throws Exception {
    RawStomp client = connect("heart-beat:0,500").send(queue, "before", "persistent:true");
    try (Connection database = broker.database().connect();
        Statement sql = database.createStatement()) {
      database.setAutoCommit(false);
      sql.execute("lock table leto.store_commits");
      client
          .write("SEND", "stalled", "destination:" + queue, "persistent:true", "receipt:r")
          .flush();
      // Any frame but a heart-beat fails this.
      for (int beat = 0; beat < 4; beat++) client.expect("");
    }
    assertThat(client.expect("RECEIPT").header("receipt-id")).isEqualTo("r");
  }

  private RawStomp connect(String... headers) throws IOException {
    return RawStomp.connect(broker.port(), headers);
  }
}
