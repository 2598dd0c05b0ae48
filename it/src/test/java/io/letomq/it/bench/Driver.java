package io.letomq.it.bench;

import java.util.List;

/** A protocol's clients, set up the same way for either broker. */
interface Driver {
  Driver MQTT = new WireDriver(MqttLine::new);
  Driver STOMP = new WireDriver(StompLine::new);

  /** Makes senders that share a connection, where the protocol's client can. */
  interface Producers {
    Sender sender(Route route, Ledger ledger, int lead) throws Exception;
  }

  Producers connect(Stand stand, Sender.Confirm confirm) throws Exception;

  /** Each subscriber gets every message of the route, and its competitors share them. */
  Receiver receiver(
      Stand stand,
      Route route,
      Receiver.Ack ack,
      int subscriber,
      int competitor,
      List<Ledger> ledgers)
      throws Exception;

  default boolean needsTls() {
    return false;
  }
}
