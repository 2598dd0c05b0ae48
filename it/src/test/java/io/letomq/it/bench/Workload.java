package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import io.letomq.it.bench.Steady.Shape;

/** One way to load a broker. It is never told which broker it has. */
interface Workload {
  /**
   * Runs once on a fresh stand whose broker is not yet started. Throws when a message is lost or
   * doubled.
   */
  Outcome run(Stand stand, Plan plan) throws Exception;

  default String heap() {
    return "1g";
  }

  /** Whether it can also run on a broker that other workloads have used. */
  default boolean canShareBroker() {
    return false;
  }

  default boolean needsTls() {
    return false;
  }

  static Workload named(String name) {
    return switch (name) {
      case "sync1" -> new Steady(JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.EACH, Ack.EACH);
      case "sync32" -> new Steady(JmsDriver.PLAIN, Shape.queues(32, 8, 4), Confirm.EACH, Ack.EACH);
      case "stream" -> stream(JmsDriver.PLAIN, Shape.ONE_TO_ONE);
      case "volatile" ->
          new Steady(JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.VOLATILE, Ack.BATCHED);
      case "paced" -> new Paced();
      case "tx100" ->
          new Steady(JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.TRANSACTED, Ack.TRANSACTED);
      case "fanout" -> stream(JmsDriver.PLAIN, Shape.topic(5));
      case "mqtt1" -> new Steady(Driver.MQTT, Shape.ONE_TO_ONE, Confirm.EACH, Ack.EACH);
      case "mqtt" -> new Steady(Driver.MQTT, Shape.ONE_TO_ONE, Confirm.PIPELINED, Ack.EACH);
      case "stomp1" -> new Steady(Driver.STOMP, Shape.ONE_TO_ONE, Confirm.EACH, Ack.EACH);
      case "stomp" -> new Steady(Driver.STOMP, Shape.ONE_TO_ONE, Confirm.PIPELINED, Ack.EACH);
      case "100b" -> stream(JmsDriver.ofSize(100), Shape.ONE_TO_ONE);
      case "100k" -> stream(JmsDriver.ofSize(100 << 10), Shape.ONE_TO_ONE);
      case "10m" -> stream(JmsDriver.ofSize(10 << 20), Shape.ONE_TO_ONE);
      case "properties" -> stream(JmsDriver.with(Feature.PROPERTIES), Shape.ONE_TO_ONE);
      case "selectors" -> stream(JmsDriver.with(Feature.SELECTORS), Shape.COMPETING);
      case "groups" -> stream(JmsDriver.with(Feature.GROUPS), Shape.COMPETING);
      case "scheduled" -> stream(JmsDriver.with(Feature.SCHEDULED), Shape.ONE_TO_ONE);
      case "tls" -> stream(JmsDriver.with(Feature.TLS), Shape.ONE_TO_ONE);
      case "mixed" -> stream(JmsDriver.with(Feature.OTHER_PROTOCOL), Shape.ONE_TO_ONE);
      case "xa" -> new Steady(JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.XA, Ack.XA);
      case "reply" -> new Steady(JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.REPLY, Ack.REPLY);
      case "backlog" -> new Backlog();
      case "startup" -> new Startup();
      case "queues" -> Crowd.QUEUES;
      case "connections" -> Crowd.CONNECTIONS;
      default -> throw new IllegalArgumentException(name + " is no workload");
    };
  }

  private static Workload stream(Driver driver, Shape shape) {
    return new Steady(driver, shape, Confirm.PIPELINED, Ack.BATCHED);
  }
}
