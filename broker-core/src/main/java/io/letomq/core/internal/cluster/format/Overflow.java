package io.letomq.core.internal.cluster.format;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.settings.AddressSettings.FullPolicy;

/**
 * How far an address is past its member's limits, and what is then to happen to its senders. An
 * amount is negative while its own limit is not reached.
 */
public record Overflow(FullPolicy policy, long messages, long bytes) {
  /** The address has room. */
  public static final Overflow NONE = new Overflow(FullPolicy.PAGE, -1, -1);

  static Overflow read(BinaryReader in) {
    return new Overflow(FullPolicy.valueOf(in.text()), in.number(), in.number());
  }

  void writeTo(BinaryWriter out) {
    out.text(policy.name()).number(messages).number(bytes);
  }

  /** Whether it would be full with so much more, or less. */
  public boolean isFull(long moreMessages, long moreBytes) {
    return messages + moreMessages >= 0 || bytes + moreBytes >= 0;
  }
}
