package io.letomq.it.openwire;

import io.letomq.it.amqp.JmsTopicsTest;
import io.letomq.it.harness.Client;

class OpenWireTopicsTest extends JmsTopicsTest {
  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }
}
