package io.letomq.it.openwire;

import io.letomq.it.amqp.JmsTransactionsTest;
import io.letomq.it.harness.Client;

class OpenWireTransactionsTest extends JmsTransactionsTest {
  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }
}
