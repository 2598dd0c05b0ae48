package io.letomq.it.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large and compressed bodies, through a broker whose heap is far smaller than they may be. */
class LargeMessageTest extends JmsFixture {
  /** {@code -Dleto.largeMebibytes=1024} makes it a long run. */
  private static final long STREAMED_BYTES = Long.getLong("leto.largeMebibytes", 200) << 20;

  private static final byte[] BODY = noise(5 << 20);
  private static final String TEXT = "Grüße 🙂 ".repeat(200_000);

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.chosen())
        .heap("128m")
        .acceptorKeys("core-max-inflated-size: " + STREAMED_BYTES);
  }

  @Override
  protected Client client() {
    return Client.CORE;
  }

  @ParameterizedTest(name = "compressed: {0}")
  @ValueSource(booleans = {false, true})
  void aBodyLargerThanTheHeapStreamsInAndOut(boolean compressed) throws Exception {
    CheckedInputStream source = new CheckedInputStream(pattern(STREAMED_BYTES), new CRC32());
    sendStream(sessionWith("compressLargeMessage=" + compressed + "&callTimeout=120000"), source);
    BytesMessage received = (BytesMessage) receive(session.createConsumer(queue));
    CheckedOutputStream sink =
        new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
    received.setObjectProperty("JMS_AMQ_SaveStream", sink);
    assertThat(received.getBodyLength()).isEqualTo(STREAMED_BYTES);
    assertThat(sink.getChecksum().getValue()).isEqualTo(source.getChecksum().getValue());
  }

  @Test
  void aBodyThatInflatesPastTheLimitIsRefused() throws Exception {
    Session sender = sessionWith("compressLargeMessage=true&callTimeout=120000");
    assertThatThrownBy(() -> sendStream(sender, pattern(STREAMED_BYTES + 1)))
        .hasMessageContaining("core-max-inflated-size");
    send(sender, queue, "next");
    assertHolds(queue, "next");
  }

  @Test
  void aBodyInOnePacketMayBeLargeToo() throws Exception {
    sendBody(sessionWith("minLargeMessageSize=10000000"));
    assertThat(receive(session.createConsumer(queue)).getBody(byte[].class)).isEqualTo(BODY);
  }

  @Test
  void aBodyCanBeReadAfterItsReceiptIsCommitted() throws Exception {
    sendBody(session);
    Session worker = newSession(Session.SESSION_TRANSACTED);
    Message received = receive(worker.createConsumer(queue));
    worker.commit();
    assertThat(received.getBody(byte[].class)).isEqualTo(BODY);
    worker.close();
    assertEmpty(queue);
  }

  @Test
  void aRollbackInTheMiddleOfABodyDeliversItAgain() throws Exception {
    sendBody(session);
    send(queue, "after");
    Session worker = newSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = worker.createConsumer(queue);
    receive(consumer);
    worker.rollback();
    Message again = receive(consumer);
    assertThat(deliveryCount(again)).isEqualTo(2);
    assertThat(again.getBody(byte[].class)).isEqualTo(BODY);
    expect(consumer, "after");
  }

  @Test
  void aBrowserAndAConsumerWithoutPrefetchTakeOneAtATime() throws Exception {
    sendBody(session);
    send(queue, "after");
    assertThat(Collections.list(session.createBrowser(queue).getEnumeration())).hasSize(2);
    MessageConsumer slow = connectWithoutPrefetch().createSession().createConsumer(queue);
    assertThat(receive(slow).getBody(byte[].class)).isEqualTo(BODY);
    assertHolds(queue, "after");
  }

  @Test
  void aLargeTextCrossesToAndFromAmqpEvenCompressed() throws Exception {
    Session amqp = closedAfterTest(broker.connect(Client.AMQP)).createSession();
    send(sessionWith("compressLargeMessage=true"), queue, TEXT);
    try (MessageConsumer consumer = amqp.createConsumer(amqp.createQueue(name))) {
      assertThat(text(receive(consumer)).equals(TEXT)).isTrue();
    }
    send(amqp, amqp.createQueue(name), TEXT);
    assertThat(text(receive(session.createConsumer(queue))).equals(TEXT)).isTrue();
  }

  private Session sessionWith(String options) throws JMSException {
    return connect(factory("", options)).createSession();
  }

  private void sendBody(Session sender) throws JMSException {
    BytesMessage message = sender.createBytesMessage();
    message.writeBytes(BODY);
    sender.createProducer(queue).send(message);
  }

  private void sendStream(Session sender, InputStream body) throws JMSException {
    BytesMessage message = sender.createBytesMessage();
    message.setObjectProperty("JMS_AMQ_InputStream", body);
    sender.createProducer(queue).send(message);
  }

  /**
   * Runs of one value each, which compress very well and still show a piece that is out of place.
   */
  private static InputStream pattern(long length) {
    return new InputStream() {
      private static final int RUN_BYTES = 50_001;
      private long position;

      @Override
      public int read() {
        return position < length ? (int) (position++ / RUN_BYTES) & 0xFF : -1;
      }

      @Override
      public int read(byte[] into, int offset, int most) {
        if (position == length) return -1;
        int count =
            (int) Math.min(Math.min(most, length - position), RUN_BYTES - position % RUN_BYTES);
        Arrays.fill(into, offset, offset + count, (byte) (position / RUN_BYTES));
        position += count;
        return count;
      }
    };
  }
}
