package io.letomq.core.management;

import org.jspecify.annotations.Nullable;

/**
 * A setting that is in force, and what gave it its value.
 *
 * @param ofQueue whether a queue can have a value of its own
 * @param rule the {@code match} of the entry of {@code address-settings} that gave it
 * @param ruleKey the key in that entry, such as {@code default-ring-size} for {@code ring-size}
 */
public record SettingView(
    String name,
    String value,
    boolean ofQueue,
    SettingSource source,
    @Nullable String rule,
    @Nullable String ruleKey,
    String description) {
  /** Where a value comes from. */
  public enum SettingSource {
    QUEUE,
    RULE,
    DEFAULT
  }
}
