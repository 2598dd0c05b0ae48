package io.letomq.mqtt.internal.codec;

import io.letomq.transport.body.Texts;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The properties of a packet, in their order. Immutable. */
public record Properties(List<Item> items) {
  public static final Properties NONE = new Properties(List.of());

  private static final Property[] KNOWN = Property.values();

  /** A user property. Names may repeat. */
  public record Pair(String name, String value) {}

  record Item(Property property, Object value) {}

  /** Reads a block of any properties, with its length. */
  public static Properties read(Fields in) {
    return read(in, null);
  }

  static Properties read(Fields packet, Property.@Nullable Block block) {
    Fields in = packet.section(packet.variable());
    if (!in.hasMore()) return NONE;
    List<Item> items = new ArrayList<>();
    Set<Property> seen = EnumSet.noneOf(Property.class);
    while (in.hasMore()) {
      Property property = find(in.variable(), block);
      if (!seen.add(property) && property != Property.USER)
        throw Violation.protocolError(property + " is given twice");
      Object value = readValue(in, property);
      if (value instanceof Long number
          && ((number == 0 && property.forbidsZero())
              || (number > 1 && property.type == Property.Type.FLAG))) {
        throw Violation.protocolError(property + " cannot be " + number);
      }
      items.add(new Item(property, value));
    }
    return new Properties(items);
  }

  private static Property find(int id, Property.@Nullable Block block) {
    for (Property property : KNOWN)
      if (property.id == id && (block == null || property.blocks.contains(block))) return property;
    throw Violation.malformed("property " + id + " does not belong in this packet");
  }

  private static Object readValue(Fields in, Property property) {
    return switch (property.type) {
      case FLAG -> Long.valueOf(in.oneByte());
      case TWO_BYTES -> Long.valueOf(in.twoBytes());
      case FOUR_BYTES -> Long.valueOf(in.fourBytes());
      case VARIABLE -> Long.valueOf(in.variable());
      case TEXT -> in.text();
      case BINARY -> in.binary();
      case PAIR -> new Pair(in.text(), in.text());
    };
  }

  /** Writes the block with its length. */
  public void write(FieldWriter packet) {
    write(packet, UnaryOperator.identity());
  }

  void write(FieldWriter packet, UnaryOperator<String> shown) {
    if (items.isEmpty()) {
      packet.variable(0);
      return;
    }
    FieldWriter out = new FieldWriter();
    for (Item item : items) {
      Object value = item.value();
      out.variable(item.property().id);
      switch (item.property().type) {
        case FLAG -> out.oneByte(((Long) value).intValue());
        case TWO_BYTES -> out.twoBytes(((Long) value).intValue());
        case FOUR_BYTES -> out.fourBytes((Long) value);
        case VARIABLE -> out.variable((Long) value);
        case TEXT -> out.text(shown.apply((String) value));
        case BINARY -> out.binary((byte[]) value);
        case PAIR ->
            out.text(shown.apply(((Pair) value).name())).text(shown.apply(((Pair) value).value()));
      }
    }
    packet.variable(out.length()).raw(out.toBytes());
  }

  public int count() {
    return items.size();
  }

  public boolean has(Property property) {
    return value(property) != null;
  }

  public long number(Property property, long absent) {
    return value(property) instanceof Long number ? number : absent;
  }

  public @Nullable String text(Property property) {
    return (String) value(property);
  }

  public byte @Nullable [] binary(Property property) {
    return (byte[]) value(property);
  }

  public List<Pair> pairs() {
    return items.stream()
        .filter(item -> item.property() == Property.USER)
        .map(item -> (Pair) item.value())
        .toList();
  }

  public Properties plus(Property property, long value) {
    return plus(property, (Object) value);
  }

  /** Adds a value, unless it is null. */
  public Properties plus(Property property, @Nullable Object value) {
    if (value == null) return this;
    List<Item> all = new ArrayList<>(items);
    all.add(new Item(property, value));
    return new Properties(all);
  }

  /** With these as user properties, in place of any that have their names. */
  public Properties withPairs(Map<String, Object> values) {
    if (values.isEmpty()) return this;
    List<Item> all = new ArrayList<>(withoutPairs(values.keySet()).items);
    for (var pair : values.entrySet())
      all.add(new Item(Property.USER, new Pair(pair.getKey(), Texts.of(pair.getValue()))));
    return new Properties(all);
  }

  public Properties without(Property property) {
    if (!has(property)) return this;
    return new Properties(items.stream().filter(item -> item.property() != property).toList());
  }

  public Properties withoutPairs(Set<String> names) {
    List<Item> kept = new ArrayList<>(items.size());
    for (Item item : items)
      if (!(item.value() instanceof Pair pair && names.contains(pair.name()))) kept.add(item);
    return new Properties(kept);
  }

  private @Nullable Object value(Property property) {
    for (Item item : items) if (item.property() == property) return item.value();
    return null;
  }
}
