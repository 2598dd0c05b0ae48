package io.letomq.it.openwire;

import io.letomq.it.amqp.JmsQueuesTest;
import io.letomq.it.harness.Client;

class OpenWireQueuesTest extends JmsQueuesTest {
  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }
}
