package io.letomq.cli.internal.config;

import io.letomq.core.settings.Setting;
import java.util.LinkedHashMap;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes YAML in the layout of the manual. */
public final class YamlWriter {
  private YamlWriter() {}

  /** Takes maps, lists, text, numbers and booleans. */
  public static String write(Map<String, ?> document) {
    DumpSettings layout =
        DumpSettings.builder()
            .setSchema(new CoreSchema())
            .setDefaultFlowStyle(FlowStyle.BLOCK)
            .setIndicatorIndent(2)
            .setIndentWithIndicator(true)
            .setSplitLines(false)
            // With an alias, editing one line would change another.
            .setDereferenceAliases(true)
            .build();
    return new Dump(layout).dumpToString(document);
  }

  /**
   * A block with its secrets masked. Outside lists, where absence has no meaning, with defaults.
   */
  static Map<String, Object> resolved(Block block, Section section, boolean withDefaults) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (Setting<?> setting : section.settings()) {
      String text = block.settings().texts().get(setting.name());
      if (text == null && withDefaults) text = setting.defaultText();
      if (text != null) values.put(setting.name(), unquoted(Secrets.mask(setting, text)));
    }
    for (Section child : section.children()) {
      boolean meaningful = child.isList() || Schema.isOnWhenPresent(child) || !withDefaults;
      if (!block.has(child) && meaningful) continue;
      values.put(
          child.key(),
          child.isList()
              ? block.entries(child).stream().map(entry -> resolved(entry, child, false)).toList()
              : resolved(block.child(child), child, withDefaults));
    }
    return values;
  }

  /** A text as the boolean or number that it spells, if it does, so that it gets no quotes. */
  public static Object unquoted(String text) {
    if (text.equals("true") || text.equals("false")) return Boolean.valueOf(text);
    return text.matches("0|-?[1-9]\\d{0,17}") ? Long.valueOf(text) : text;
  }
}
