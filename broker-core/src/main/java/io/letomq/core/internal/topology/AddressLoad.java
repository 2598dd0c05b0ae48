package io.letomq.core.internal.topology;

/** What counts against an address's limits. */
public record AddressLoad(long messages, long bytes) {
  public static final AddressLoad NONE = new AddressLoad(0, 0);

  public AddressLoad plus(AddressLoad other) {
    return new AddressLoad(messages + other.messages, bytes + other.bytes);
  }
}
