package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import jakarta.jms.Connection;
import java.util.List;

/** Drives a JMS client. Only the Artemis client has XA, so XA always takes that one. */
record JmsDriver(Payload payload, Feature feature) implements Driver {
  static final JmsDriver PLAIN = new JmsDriver(Payload.STANDARD, Feature.NONE);

  /** Keeps the large messages in flight well within both brokers' heaps. */
  private static final int LEAD_BYTES = 64 << 20;

  static JmsDriver ofSize(int bodyBytes) {
    return new JmsDriver(new Payload(bodyBytes), Feature.NONE);
  }

  static JmsDriver with(Feature feature) {
    return new JmsDriver(Payload.STANDARD, feature);
  }

  @Override
  public boolean needsTls() {
    return feature == Feature.TLS;
  }

  @Override
  public Producers connect(Stand stand, Confirm confirm) throws Exception {
    Connection connection =
        confirm == Confirm.XA
            ? stand.connectXa()
            : stand.connect(stand.client, needsTls(), confirm.isPipelined(), null);
    return (route, ledger, lead) ->
        new JmsSender(
            connection,
            this,
            route,
            confirm,
            ledger,
            Sender.UNLIMITED,
            Math.min(lead, LEAD_BYTES / payload.size));
  }

  @Override
  public Receiver receiver(
      Stand stand, Route route, Ack ack, int subscriber, int competitor, List<Ledger> ledgers)
      throws Exception {
    JmsClient client = feature == Feature.OTHER_PROTOCOL ? stand.client.other() : stand.client;
    String clientId = route.topic() ? route.name().replace('.', '-') + "-" + subscriber : null;
    Connection connection =
        ack == Ack.XA ? stand.connectXa() : stand.connect(client, needsTls(), false, clientId);
    return new JmsReceiver(
        connection,
        client,
        payload,
        route.selecting(feature.selector(competitor)),
        ack,
        subscriber,
        ledgers);
  }
}
