package io.letomq.it.bench;

import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** The one thing that a JMS workload asks of the broker beyond plain sending and receiving. */
enum Feature {
  NONE,

  /** Twenty properties in all. */
  PROPERTIES {
    @Override
    void mark(Message message, int sequence) throws JMSException {
      for (int i = 0; i < 9; i++) {
        message.setStringProperty("text" + i, "value-" + (sequence + i));
        message.setIntProperty("number" + i, sequence + i);
      }
    }
  },

  /** Each of the competing consumers selects its own share. */
  SELECTORS {
    @Override
    void mark(Message message, int sequence) throws JMSException {
      message.setStringProperty("region", "region-" + sequence % COMPETITORS);
    }

    @Override
    String selector(int competitor) {
      return "region = 'region-" + competitor + "' AND id >= 0";
    }
  },

  GROUPS {
    @Override
    void mark(Message message, int sequence) throws JMSException {
      message.setStringProperty("JMSXGroupID", "customer-" + sequence % 1000);
    }
  },

  SCHEDULED {
    @Override
    long deliveryDelayMillis() {
      return 50;
    }
  },

  TLS,

  /** The consumer has the other of the two JMS clients, so every message is converted. */
  OTHER_PROTOCOL;

  static final int COMPETITORS = 4;

  void mark(Message message, int sequence) throws JMSException {}

  /** Null selects everything. */
  String selector(int competitor) {
    return null;
  }

  long deliveryDelayMillis() {
    return 0;
  }
}
