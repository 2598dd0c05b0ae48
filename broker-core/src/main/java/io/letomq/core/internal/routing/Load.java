package io.letomq.core.internal.routing;

/** What counts against an address's limits. */
public record Load(long messages, long bytes) {
  public static final Load NONE = new Load(0, 0);

  public Load plus(Load other) {
    return new Load(messages + other.messages, bytes + other.bytes);
  }

  public Load max(Load other) {
    return new Load(Math.max(messages, other.messages), Math.max(bytes, other.bytes));
  }
}
