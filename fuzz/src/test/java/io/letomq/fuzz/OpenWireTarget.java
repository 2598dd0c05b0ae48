package io.letomq.fuzz;

import io.letomq.core.settings.BrokerConfig;
import io.letomq.openwire.internal.OpenWireProtocol;
import io.letomq.testkit.engine.TestBroker;
import jakarta.jms.JMSException;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.ShutdownInfo;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.openwire.OpenWireFormatFactory;

final class OpenWireTarget extends ConnectionTarget {
  private static final ConnectionId CONNECTION = new ConnectionId("ID:c");
  private static final SessionId SESSION = new SessionId(CONNECTION, 1);
  private static final ProducerId PRODUCER = new ProducerId(SESSION, 1);
  private static final ConsumerId CONSUMER = new ConsumerId(SESSION, 1);
  private static final ActiveMQDestination QUEUE = new ActiveMQQueue("q");

  OpenWireTarget() {
    super(broker -> new OpenWireProtocol().start(broker.engine()));
  }

  @Override
  public List<byte[]> seeds() throws IOException {
    try {
      return List.of(talk(12, bodies()), talk(11, transactions()), talk(10, destinations()));
    } catch (JMSException impossible) {
      throw new IOException(impossible);
    }
  }

  private static List<Command> bodies() throws JMSException, IOException {
    ActiveMQMapMessage map = new ActiveMQMapMessage();
    map.setObject("list", List.of(1, "текст"));
    ActiveMQStreamMessage stream = new ActiveMQStreamMessage();
    stream.writeLong(1);
    stream.reset();
    ActiveMQBytesMessage compressed = new ActiveMQBytesMessage();
    compressed.writeBytes(new byte[100]);
    compressed.reset();
    compressed.compress();
    List<Command> commands = new ArrayList<>(List.of(consumer(QUEUE, 2)));
    for (ActiveMQMessage message : List.of(text(), map, stream, compressed))
      commands.add(sent(message, QUEUE, null));
    for (byte type = 0; type <= MessageAck.EXPIRED_ACK_TYPE; type++) commands.add(ack(type, null));
    commands.add(new RemoveInfo(CONSUMER));
    ConsumerInfo browser = consumer(QUEUE, 1);
    browser.setBrowser(true);
    commands.add(browser);
    return commands;
  }

  private static List<Command> transactions() throws JMSException {
    XATransactionId xid = new XATransactionId();
    xid.setGlobalTransactionId(new byte[] {1});
    xid.setBranchQualifier(new byte[] {2});
    MessagePull pull = new MessagePull();
    pull.configure(consumer(QUEUE, 0));
    List<Command> commands =
        new ArrayList<>(List.of(consumer(QUEUE, 0), sent(text(), QUEUE, null), pull));
    for (TransactionId id : List.of(new LocalTransactionId(CONNECTION, 1), xid)) {
      commands.add(new TransactionInfo(CONNECTION, id, TransactionInfo.BEGIN));
      commands.add(sent(text(), QUEUE, id));
      commands.add(ack(MessageAck.STANDARD_ACK_TYPE, id));
      if (id.isXATransaction()) {
        for (byte step :
            new byte[] {TransactionInfo.END, TransactionInfo.PREPARE, TransactionInfo.RECOVER})
          commands.add(new TransactionInfo(CONNECTION, id, step));
      }
      commands.add(
          new TransactionInfo(
              CONNECTION,
              id,
              id.isXATransaction() ? TransactionInfo.COMMIT_TWO_PHASE : TransactionInfo.ROLLBACK));
    }
    return commands;
  }

  private static List<Command> destinations() throws JMSException {
    ActiveMQDestination temporary = new ActiveMQTempQueue(CONNECTION, 1);
    ConsumerInfo watcher = consumer(AdvisorySupport.TEMP_DESTINATION_COMPOSITE_ADVISORY_TOPIC, 9);
    watcher.setConsumerId(new ConsumerId(new SessionId(CONNECTION, -1), 1));
    ConsumerInfo durable = consumer(new ActiveMQTopic("VirtualTopic.>"), 9);
    durable.setSubscriptionName("s");
    RemoveSubscriptionInfo unsubscribe = new RemoveSubscriptionInfo();
    unsubscribe.setSubscriptionName("s");
    ProducerInfo producer = new ProducerInfo(PRODUCER);
    producer.setDestination(temporary);
    producer.setWindowSize(1);
    ActiveMQMessage repeated = text();
    repeated.setLongProperty("AMQ_SCHEDULED_PERIOD", 5);
    repeated.setIntProperty("AMQ_SCHEDULED_REPEAT", 1);
    return List.of(
        watcher,
        new DestinationInfo(CONNECTION, DestinationInfo.ADD_OPERATION_TYPE, temporary),
        producer,
        durable,
        sent(repeated, new ActiveMQQueue("a::b,topic://VirtualTopic.t"), null),
        new RemoveInfo(SESSION),
        unsubscribe,
        consumer(new ActiveMQQueue("Consumer.a.VirtualTopic.t"), 1),
        new DestinationInfo(CONNECTION, DestinationInfo.REMOVE_OPERATION_TYPE, temporary));
  }

  private static ConsumerInfo consumer(ActiveMQDestination from, int prefetch) {
    ConsumerInfo info = new ConsumerInfo(CONSUMER);
    info.setDestination(from);
    info.setPrefetchSize(prefetch);
    info.setSelector("n > 1");
    return info;
  }

  private static ActiveMQMessage text() throws JMSException {
    ActiveMQTextMessage message = new ActiveMQTextMessage();
    message.setText("🚀");
    return message;
  }

  private static Command sent(ActiveMQMessage message, ActiveMQDestination to, TransactionId in)
      throws JMSException {
    message.setProducerId(PRODUCER);
    message.setMessageId(new MessageId(PRODUCER, 1));
    message.setDestination(to);
    message.setReplyTo(new ActiveMQTempTopic("r"));
    message.setTransactionId(in);
    message.setPersistent(true);
    message.setIntProperty("n", 2);
    return message;
  }

  /** Of a fresh broker's first messages. */
  private static MessageAck ack(byte type, TransactionId in) {
    ProducerId broker = new ProducerId();
    broker.setConnectionId("ID:" + new TestBroker(BrokerConfig.DEFAULT).engine().nodeId());
    MessageAck ack = new MessageAck();
    ack.setConsumerId(CONSUMER);
    ack.setAckType(type);
    ack.setTransactionId(in);
    ack.setLastMessageId(new MessageId(broker, 2 + type % 3));
    ack.setMessageCount(1);
    ack.setPoisonCause(new Throwable("why"));
    return ack;
  }

  private static byte[] talk(int version, List<Command> middle) throws IOException {
    OpenWireFormatFactory factory = new OpenWireFormatFactory();
    factory.setVersion(version);
    OpenWireFormat format = (OpenWireFormat) factory.createWireFormat();
    ConnectionInfo login = new ConnectionInfo(CONNECTION);
    login.setFaultTolerant(version == 11);
    List<Command> all = new ArrayList<>(List.of(format.getPreferedWireFormatInfo(), login));
    all.addAll(middle);
    all.addAll(List.of(new RemoveInfo(CONNECTION), new ShutdownInfo()));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (Command command : all) format.marshal(command, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }
}
