package io.letomq.amqpcodec.types;

/** An ASCII name from a constrained domain, which AMQP tells apart from a string. */
public record Symbol(String name) implements Comparable<Symbol> {
  @Override
  public int compareTo(Symbol other) {
    return name.compareTo(other.name);
  }

  @Override
  public String toString() {
    return name;
  }
}
