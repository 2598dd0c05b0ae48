package io.letomq.managementprotocol.internal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * How to read each attribute from a {@code V}. Names are spelled as in JMX, and found in any case.
 */
final class Attributes<V, R> {
  private final Map<String, Function<V, R>> readers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final String kind;

  Attributes(String kind) {
    this.kind = kind;
  }

  /** The first reader of a name stays. */
  Attributes<V, R> with(String name, Function<V, R> reader) {
    readers.putIfAbsent(name, reader);
    return this;
  }

  boolean has(String name) {
    return readers.containsKey(name);
  }

  List<String> names() {
    return List.copyOf(readers.keySet());
  }

  R read(String name, V from) {
    Function<V, R> reader = readers.get(name);
    if (reader == null) throw Resource.unknown(kind + " attribute", name);
    return reader.apply(from);
  }
}
