package io.letomq.cli.internal.artemis;

import static java.util.Objects.requireNonNull;

import io.letomq.cli.internal.config.Section;
import io.letomq.cli.internal.config.Variables;
import io.letomq.cli.internal.config.YamlWriter;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One mapping of the new broker.yaml. It takes only what its section of the schema accepts. */
final class Keys {
  private final Section section;
  private final Report report;
  private final Map<String, Object> values = new LinkedHashMap<>();
  private final Map<String, Map<String, Keys>> lists = new HashMap<>();

  Keys(Section section, Report report) {
    this.section = section;
    this.report = report;
  }

  /** Takes everything that the element has under one of this section's names. */
  Keys carry(XmlElement element) {
    for (Setting<?> setting : section.settings())
      element.take(setting.name()).ifPresent(text -> carry(setting.name(), text, element));
    return this;
  }

  /** For a value that the element had under the same key. */
  void carry(String key, String text, XmlElement origin) {
    carry(key, text, origin.path() + " " + key);
  }

  /** Takes the value, or reports why not. */
  void carry(String key, String text, String origin) {
    try {
      put(key, converted(key, text));
    } catch (IllegalArgumentException refusal) {
      report.omitted(origin, String.valueOf(refusal.getMessage()));
    }
  }

  /**
   * Takes the values for an entry of this list, all or none: without one of them, a rule would
   * inherit another.
   *
   * @throws IllegalArgumentException if Leto refuses one
   */
  Map<String, String> read(String listKey, XmlElement element) {
    Keys entry = newChild(listKey);
    Map<String, String> texts = new LinkedHashMap<>();
    for (Setting<?> setting : entry.section.settings()) {
      String key = setting.name();
      element.take(key).ifPresent(text -> texts.put(key, entry.converted(key, text)));
    }
    return texts;
  }

  private String converted(String key, String artemisText) {
    String text = Values.inLeto(key, artemisText);
    try {
      Setting<?> setting = section.setting(key);
      if (setting == null) throw new IllegalArgumentException("it has no such setting");
      setting.parse(text);
      return text;
    } catch (IllegalArgumentException refusal) {
      throw new IllegalArgumentException(
          "Leto refuses the value: " + refusal.getMessage() + ".", refusal);
    }
  }

  boolean accepts(String key) {
    return section.setting(key) != null;
  }

  boolean has(String key) {
    return values.containsKey(key);
  }

  Keys put(String key, String text) {
    values.put(key, YamlWriter.unquoted(Variables.escape(text)));
    return this;
  }

  void putNames(String key, Collection<String> names) {
    values.put(key, names.stream().map(Variables::escape).toList());
  }

  /** Adds to a list of names, which may have been written with commas. */
  void addName(String key, String name) {
    Set<Object> names =
        new LinkedHashSet<>(
            values.get(key) instanceof List<?> list ? list : Quantities.names(text(key)));
    names.add(name);
    values.put(key, List.copyOf(names));
  }

  /** Empty if the key is absent. */
  String text(String key) {
    return values.getOrDefault(key, "").toString();
  }

  void remove(String key) {
    values.remove(key);
  }

  /** The mapping under this key, made if need be. */
  Keys child(String key) {
    return (Keys) values.computeIfAbsent(key, this::newChild);
  }

  /** The entries of the list under this key, by what identifies them. It is made if need be. */
  Map<String, Keys> list(String key) {
    values.putIfAbsent(key, List.of());
    return lists.computeIfAbsent(key, absent -> new LinkedHashMap<>());
  }

  /** The entry with this name or match, made if need be. */
  Keys entry(String listKey, String identityKey, String identity) {
    return list(listKey)
        .computeIfAbsent(identity, absent -> newChild(listKey).put(identityKey, identity));
  }

  Map<String, Object> toYaml() {
    Map<String, Object> yaml = new LinkedHashMap<>();
    values.forEach(
        (key, value) -> yaml.put(key, value instanceof Keys child ? child.toYaml() : value));
    lists.forEach(
        (key, entries) -> yaml.put(key, entries.values().stream().map(Keys::toYaml).toList()));
    return yaml;
  }

  private Keys newChild(String key) {
    return new Keys(requireNonNull(section.child(key)), report);
  }
}
