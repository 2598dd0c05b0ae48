package io.letomq.core.settings;

/** A {@link BrokerConfig} cannot be used, because of one of its entries. */
public final class InvalidConfigException extends IllegalArgumentException {
  private final Record entry;

  public InvalidConfigException(Record entry, String problem) {
    super(problem);
    this.entry = entry;
  }

  /** The very address, queue, rule or divert, so that whoever read it can name its line. */
  public Record entry() {
    return entry;
  }
}
