package io.letomq.amqpcodec.types;

/** One Unicode code point, which need not fit a Java {@code char}. */
public record Char(int codePoint) {}
