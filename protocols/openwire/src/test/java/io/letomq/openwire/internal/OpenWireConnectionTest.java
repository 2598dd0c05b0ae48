package io.letomq.openwire.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.protocol.FakeEndpoint;
import io.letomq.transport.Protocol;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.ConnectionError;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.openwire.OpenWireFormatFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What no stock client does, on a socket in memory. */
class OpenWireConnectionTest {
  private static final ConnectionId CONNECTION = new ConnectionId("ID:c");
  private static final SessionId SESSION = new SessionId(CONNECTION, 1);
  private static final AtomicBoolean CONSTRUCTED = new AtomicBoolean();

  /** A frame may name it, but the broker must never make one. */
  public static final class Named extends Exception {
    public Named(String text) {
      CONSTRUCTED.set(true);
    }

    Named() {}
  }

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final Protocol.Service service = new OpenWireProtocol().start(broker.engine());
  private final OpenWireFormat format =
      (OpenWireFormat) new OpenWireFormatFactory().createWireFormat();
  private FakeEndpoint socket;

  @BeforeEach
  void connect() throws IOException {
    socket = new FakeEndpoint(broker);
    service.accept(socket);
    assertThat(exchange(format.getPreferedWireFormatInfo()))
        .hasExactlyElementsOfTypes(WireFormatInfo.class, BrokerInfo.class);
  }

  @Test
  void nothingIsDoneBeforeLogin() throws Exception {
    assertEndedWith(exchange(text("early")), "has not logged in");
    assertThat(depth()).isEqualTo(-1);
  }

  @Test
  void aLongFrameIsRefusedByItsLengthBeforeLogin() throws Exception {
    socket.receive(ByteBuffer.allocate(5).putInt(40_000).put(CommandTypes.CONNECTION_INFO).array());
    assertEndedWith(exchange(), "max-frame-size-before-login");
  }

  @Test
  void aLengthWithinAFrameAllocatesNothing() throws Exception {
    logIn(false);
    byte[] frame = bytesOf(text("marker"));
    int content = new String(frame, US_ASCII).indexOf("marker") - 2 * Integer.BYTES;
    ByteBuffer.wrap(frame).putInt(content, Integer.MAX_VALUE);
    socket.receive(frame);
    assertEndedWith(exchange(), "MaxFrameSizeExceeded");
  }

  @ParameterizedTest
  @ValueSource(strings = {"alone", "nested", "poison"})
  void noClassThatAFrameNamesIsConstructed(String where) throws Exception {
    logIn(false);
    ActiveMQMessage carrier = text("");
    carrier.setDataStructure(new ExceptionResponse(new Named()));
    MessageAck poison = new MessageAck();
    poison.setConsumerId(new ConsumerId(SESSION, 1));
    poison.setPoisonCause(new Named());

    exchange(
        where.equals("alone")
            ? new ExceptionResponse(new Named())
            : where.equals("nested") ? carrier : poison);
    assertThat(CONSTRUCTED).isFalse();
    assertThat(socket.channel().isOpen()).isEqualTo(where.equals("poison"));
  }

  @Test
  void aLargeMessageIsTheSameWhereverItsBytesAreCut() throws Exception {
    logIn(false);
    String text = "\0é한🚀".repeat(100_000);
    byte[] frame = bytesOf(text(text));
    Random random = new Random(1);
    for (int at = 0, length; at < frame.length; at += length) {
      length = Math.min(frame.length - at, 1 + random.nextInt(random.nextBoolean() ? 9 : 30_000));
      socket.receive(frame, at, length);
    }
    ConsumerInfo consumer = new ConsumerInfo(new ConsumerId(SESSION, 1));
    consumer.setDestination(new ActiveMQQueue("q"));
    consumer.setPrefetchSize(1);

    MessageDispatch dispatch = (MessageDispatch) exchange(consumer).get(0);
    assertThat(((ActiveMQTextMessage) dispatch.getMessage()).getText().equals(text)).isTrue();
  }

  @Test
  void aClientThatFailsOverDisplacesItsOwnEarlierSocket() throws Exception {
    logIn(false);
    FakeEndpoint earlier = socket;
    connect();
    assertThat(((ExceptionResponse) logIn(false).get(0)).getException())
        .hasMessageContaining("client id");

    exchange(login(true));
    earlier.takeWritten();
    assertThat(exchange()).hasExactlyElementsOfTypes(Response.class);
    assertThat(earlier.channel().isOpen()).isFalse();
  }

  @Test
  void thePlaceholderThatAClientRepeatsAfterAFailoverIsIgnored() throws Exception {
    logIn(true);
    assertThat(exchange(new Response())).isEmpty();
    assertThat(socket.channel().isOpen()).isTrue();
  }

  @Test
  void anAcknowledgementFromBeforeAFailoverSparesWhatNowLiesBetweenItsEnds() throws Exception {
    logIn(false);
    exchange(text("first"), text("unseen"), text("last"));
    ConsumerInfo consumer = new ConsumerInfo(new ConsumerId(SESSION, 1));
    consumer.setDestination(new ActiveMQQueue("q"));
    consumer.setPrefetchSize(3);
    List<Object> dispatches = exchange(consumer);
    MessageAck ack =
        new MessageAck((MessageDispatch) dispatches.get(2), MessageAck.STANDARD_ACK_TYPE, 3);
    ack.setFirstMessageId(((MessageDispatch) dispatches.get(0)).getMessage().getMessageId());
    ack.getFirstMessageId().setBrokerSequenceId(1);
    ack.getLastMessageId().setBrokerSequenceId(3);

    exchange(ack);
    assertThat(depth()).isEqualTo(1);
  }

  @Test
  void workInATransactionThatWasNeverBegunTakesNoEffect() throws Exception {
    logIn(false);
    XATransactionId xid = new XATransactionId();
    for (TransactionId id : List.of(new LocalTransactionId(CONNECTION, 1), xid)) {
      ActiveMQMessage stray = text("stray");
      stray.setTransactionId(id);
      Command commit = new TransactionInfo(CONNECTION, id, TransactionInfo.COMMIT_ONE_PHASE);
      commit.setResponseRequired(true);
      assertThat(exchange(stray, commit)).hasExactlyElementsOfTypes(ExceptionResponse.class);
    }
    assertThat(depth()).isEqualTo(-1);
  }

  @Test
  void anXidThatIsTooLongIsRefused() throws Exception {
    logIn(false);
    XATransactionId xid = new XATransactionId();
    xid.setGlobalTransactionId(new byte[65]);
    Command prepare = new TransactionInfo(CONNECTION, xid, TransactionInfo.PREPARE);
    prepare.setResponseRequired(true);

    var refusal = (ExceptionResponse) exchange(prepare).get(0);
    assertThat(refusal.getException()).hasMessageContaining("at most 64 bytes");
  }

  private long depth() {
    var session = broker.connect(User.ADMIN_ROLE);
    return session.depth("q");
  }

  private void assertEndedWith(List<Object> answers, String reason) {
    assertThat(((ConnectionError) answers.get(0)).getException()).hasMessageContaining(reason);
    assertThat(socket.channel().isOpen()).isFalse();
  }

  private List<Object> logIn(boolean again) throws IOException {
    return exchange(login(again));
  }

  private static ConnectionInfo login(boolean again) {
    ConnectionInfo info = new ConnectionInfo(CONNECTION);
    info.setFailoverReconnect(again);
    info.setFaultTolerant(again);
    info.setResponseRequired(true);
    return info;
  }

  private static ActiveMQMessage text(String text) throws Exception {
    ActiveMQTextMessage message = new ActiveMQTextMessage();
    message.setProducerId(new ProducerId(SESSION, 1));
    message.setMessageId(new MessageId(message.getProducerId(), 1));
    message.setDestination(new ActiveMQQueue("q"));
    message.setText(text);
    return message;
  }

  private byte[] bytesOf(Command command) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    format.marshal(command, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  private List<Object> exchange(Command... commands) throws IOException {
    for (Command command : commands) socket.receive(bytesOf(command));
    DataInputStream written = new DataInputStream(new ByteArrayInputStream(socket.takeWritten()));
    List<Object> answers = new ArrayList<>();
    while (written.available() > 0) answers.add(format.unmarshal(written));
    return answers;
  }
}
