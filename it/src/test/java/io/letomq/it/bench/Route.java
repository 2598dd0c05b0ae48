package io.letomq.it.bench;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;

/** A queue, or a topic whose subscribers are durable. The selector, for a queue, may be null. */
record Route(String name, boolean topic, String selector) {
  Route(String name, boolean topic) {
    this(name, topic, null);
  }

  Route selecting(String selector) {
    return new Route(name, topic, selector);
  }

  Destination destination(Session session) throws JMSException {
    return topic ? session.createTopic(name) : session.createQueue(name);
  }

  MessageConsumer consumer(Session session) throws JMSException {
    return topic
        ? session.createDurableSubscriber(session.createTopic(name), "bench")
        : session.createConsumer(destination(session), selector);
  }
}
