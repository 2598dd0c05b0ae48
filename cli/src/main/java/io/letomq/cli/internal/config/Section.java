package io.letomq.cli.internal.config;

import io.letomq.core.settings.Setting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one mapping of a YAML file may have. Reading, printing and the reference manual all
 * follow this description.
 *
 * @param isList whether the key holds a list of such mappings
 * @param required the settings that an entry of the list must have; the first identifies it
 */
public record Section(
    String key,
    String description,
    boolean isList,
    List<Setting<?>> required,
    List<Setting<?>> optional,
    List<Section> children) {

  public static Section mapping(
      String key, String description, List<Setting<?>> settings, Section... children) {
    return new Section(key, description, false, List.of(), settings, List.of(children));
  }

  public static Section list(
      String key,
      String description,
      List<Setting<?>> required,
      List<Setting<?>> optional,
      Section... children) {
    return new Section(key, description, true, required, optional, List.of(children));
  }

  /** Required, then optional. Where two modules read the same key, the first describes it. */
  public List<Setting<?>> settings() {
    var byName = new LinkedHashMap<String, Setting<?>>();
    Stream.concat(required.stream(), optional.stream())
        .forEach(setting -> byName.putIfAbsent(setting.name(), setting));
    return List.copyOf(byName.values());
  }

  /** In any letter case. */
  public @Nullable Setting<?> setting(String name) {
    for (Setting<?> setting : required) if (setting.name().equalsIgnoreCase(name)) return setting;
    for (Setting<?> setting : optional) if (setting.name().equalsIgnoreCase(name)) return setting;
    return null;
  }

  /** In any letter case. */
  public @Nullable Section child(String name) {
    for (Section child : children) if (child.key.equalsIgnoreCase(name)) return child;
    return null;
  }

  List<String> keys() {
    return Stream.concat(
            settings().stream().map(Setting::name), children.stream().map(Section::key))
        .toList();
  }
}
