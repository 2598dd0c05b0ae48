package io.letomq.core.internal.intake;

/** Why a send has to wait. */
public enum BlockReason {
  NONE,
  /** An interceptor has not yet decided on it. */
  INTERCEPTING,
  /** A transformer is still at work on it. */
  TRANSFORMING,
  /** The duplicate ids of its address are being read from the store. */
  READING_IDS,
  ADDRESS_FULL,
  /** It has a limit, and the store has not yet said how much it held at the start. */
  ADDRESS_UNCOUNTED,
  /** So far past its limit that not even a sender who is leaving gets in. */
  ADDRESS_OVERFULL,
  BROKER_NOT_READY;

  public boolean isFullAddress() {
    return this == ADDRESS_FULL || this == ADDRESS_OVERFULL;
  }

  /** Whether a sender that leaves without waiting for its answers gets past it. */
  public boolean yieldsToLeavingSender() {
    return this == NONE || this == ADDRESS_FULL || this == ADDRESS_UNCOUNTED;
  }
}
