package io.letomq.amqpcodec.types;

/** A composite type that writes itself as one value. */
public interface Encodable {
  void encode(Encoder out);
}
