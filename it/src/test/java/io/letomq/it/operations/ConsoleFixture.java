package io.letomq.it.operations;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker for all tests of one class, with its API and a browser. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ConsoleFixture {
  @RegisterExtension final Browser browser = new Browser();
  BrokerProcess broker;
  ApiClient api;

  abstract BrokerProcess start() throws Exception;

  @BeforeAll
  void startTheBroker() throws Exception {
    broker = start();
    api = new ApiClient(broker);
  }

  @AfterAll
  void stopTheBroker() {
    broker.close();
  }
}
