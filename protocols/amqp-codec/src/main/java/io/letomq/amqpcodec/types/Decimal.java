package io.letomq.amqpcodec.types;

/** An IEEE 754 decimal of 4, 8 or 16 bytes, which the broker carries and never computes with. */
public record Decimal(Binary bits) {}
