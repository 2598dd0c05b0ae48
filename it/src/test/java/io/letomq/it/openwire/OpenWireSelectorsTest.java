package io.letomq.it.openwire;

import io.letomq.it.amqp.JmsSelectorsTest;
import io.letomq.it.harness.Client;

class OpenWireSelectorsTest extends JmsSelectorsTest {
  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }
}
