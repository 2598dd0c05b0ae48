package io.letomq.mqtt.internal.codec;

import java.util.Set;

/** The properties of MQTT 5 that the broker reads or writes, and where a client may give each. */
@SuppressWarnings("ImmutableEnumChecker") // The sets are unmodifiable.
public enum Property {
  PAYLOAD_FORMAT(0x01, Type.FLAG, Block.WILL, Block.PUBLISH),
  MESSAGE_EXPIRY(0x02, Type.FOUR_BYTES, Block.WILL, Block.PUBLISH),
  CONTENT_TYPE(0x03, Type.TEXT, Block.WILL, Block.PUBLISH),
  RESPONSE_TOPIC(0x08, Type.TEXT, Block.WILL, Block.PUBLISH),
  CORRELATION_DATA(0x09, Type.BINARY, Block.WILL, Block.PUBLISH),
  SUBSCRIPTION_ID(0x0B, Type.VARIABLE, Block.PUBLISH, Block.SUBSCRIBE),
  SESSION_EXPIRY(0x11, Type.FOUR_BYTES, Block.CONNECT, Block.DISCONNECT),
  ASSIGNED_CLIENT_ID(0x12, Type.TEXT),
  SERVER_KEEP_ALIVE(0x13, Type.TWO_BYTES),
  AUTHENTICATION_METHOD(0x15, Type.TEXT, Block.CONNECT),
  AUTHENTICATION_DATA(0x16, Type.BINARY, Block.CONNECT),
  REQUEST_PROBLEM_INFORMATION(0x17, Type.FLAG, Block.CONNECT),
  WILL_DELAY(0x18, Type.FOUR_BYTES, Block.WILL),
  REQUEST_RESPONSE_INFORMATION(0x19, Type.FLAG, Block.CONNECT),
  SERVER_REFERENCE(0x1C, Type.TEXT, Block.DISCONNECT),
  REASON_STRING(0x1F, Type.TEXT, Block.ACKNOWLEDGEMENT, Block.DISCONNECT),
  RECEIVE_MAXIMUM(0x21, Type.TWO_BYTES, Block.CONNECT),
  TOPIC_ALIAS_MAXIMUM(0x22, Type.TWO_BYTES, Block.CONNECT),
  TOPIC_ALIAS(0x23, Type.TWO_BYTES, Block.PUBLISH),
  USER(0x26, Type.PAIR, Block.values()),
  MAXIMUM_PACKET_SIZE(0x27, Type.FOUR_BYTES, Block.CONNECT);

  enum Type {
    FLAG,
    TWO_BYTES,
    FOUR_BYTES,
    VARIABLE,
    TEXT,
    BINARY,
    PAIR
  }

  /** A place for properties in a client's packets. */
  enum Block {
    CONNECT,
    WILL,
    PUBLISH,
    ACKNOWLEDGEMENT,
    SUBSCRIBE,
    UNSUBSCRIBE,
    DISCONNECT
  }

  final int id;
  final Type type;
  final Set<Block> blocks;

  Property(int id, Type type, Block... blocks) {
    this.id = id;
    this.type = type;
    this.blocks = Set.of(blocks);
  }

  boolean forbidsZero() {
    return this == SUBSCRIPTION_ID || this == RECEIVE_MAXIMUM || this == MAXIMUM_PACKET_SIZE;
  }
}
