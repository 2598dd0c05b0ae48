package io.letomq.core.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Values for some settings, kept as text. Reading parses, so resolve them once, off the hot path.
 */
public record Settings(Map<String, String> texts) {
  public static final Settings NONE = new Settings(Map.of());

  public Settings {
    texts = Map.copyOf(texts);
  }

  /** Takes texts that were validated before, such as those read back from a store. */
  public static Settings of(Map<String, String> texts) {
    return texts.isEmpty() ? NONE : new Settings(texts);
  }

  /**
   * These settings, with one value set.
   *
   * @throws IllegalArgumentException if the value's text is not valid for the setting
   */
  public Settings with(Setting<?> setting, Object value) {
    String text = value.toString();
    setting.parse(text);
    return overriddenBy(new Settings(Map.of(setting.name(), text)));
  }

  public Settings overriddenBy(Settings closer) {
    Map<String, String> merged = new HashMap<>(texts);
    merged.putAll(closer.texts);
    return of(merged);
  }

  /** The value given, or else the default. */
  public <T> T get(Setting<T> setting) {
    return setting.parse(texts.getOrDefault(setting.name(), setting.defaultText()));
  }

  /** The value given, if there is one. */
  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable(texts.get(setting.name())).map(setting::parse);
  }

  /** Names only, since a value may be a secret. */
  @Override
  public String toString() {
    return new TreeSet<>(texts.keySet()).toString();
  }
}
