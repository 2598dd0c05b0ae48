package io.letomq.cli.internal.config;

import io.letomq.cli.internal.failure.ConfigurationException;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One mapping as read from a file: valid for its {@link Section}, and knowing its lines. */
public record Block(
    String file,
    int line,
    Settings settings,
    Map<String, Integer> lines,
    Map<String, List<Block>> children) {

  public <T> T get(Setting<T> setting) {
    return settings.get(setting);
  }

  /** A value that was written as a list of names, or as names with commas between them. */
  public List<String> names(Setting<String> setting) {
    return Quantities.names(get(setting));
  }

  public boolean has(Section section) {
    return children.containsKey(section.key());
  }

  /** A nested mapping, which is empty if the file has none. */
  public Block child(Section section) {
    return has(section) ? entries(section).get(0) : holding(Settings.NONE);
  }

  /** The settings of a nested mapping that turns something on by being there. */
  Optional<Settings> find(Section section) {
    return entries(section).stream().findFirst().map(Block::settings);
  }

  public List<Block> entries(Section section) {
    return children.getOrDefault(section.key(), List.of());
  }

  /** What a section says, without its lines, to compare with another file's. */
  List<List<?>> contentOf(Section section) {
    return entries(section).stream()
        .<List<?>>map(
            entry ->
                List.of(entry.settings, section.children().stream().map(entry::contentOf).toList()))
        .toList();
  }

  /** An error at the line of this key. */
  public ConfigurationException error(String key, String problem) {
    return new ConfigurationException(file, lines.getOrDefault(key, line), problem);
  }

  /** Runs a check whose refusal, an IllegalArgumentException, belongs to the line of this key. */
  public <T> T at(String key, Supplier<T> check) {
    try {
      return check.get();
    } catch (IllegalArgumentException refusal) {
      throw error(key, Secrets.maskUrls(String.valueOf(refusal.getMessage())));
    }
  }

  /** The value, once it has passed a check whose refusal belongs to this mapping. */
  <T> T checked(T value, Consumer<T> check) {
    return at(
        "",
        () -> {
          check.accept(value);
          return value;
        });
  }

  /** A mapping that is not in the file, and whose errors point here. */
  Block holding(Settings values) {
    return new Block(file, line, values, Map.of(), Map.of());
  }

  Block with(Section section, Block child) {
    Map<String, List<Block>> changed = new HashMap<>(children);
    changed.put(section.key(), List.of(child));
    return new Block(file, line, settings, lines, changed);
  }
}
