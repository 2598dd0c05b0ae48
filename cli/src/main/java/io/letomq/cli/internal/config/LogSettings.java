package io.letomq.cli.internal.config;

import io.letomq.core.settings.Setting;

/** The log's settings, at the top level of the configuration. */
public final class LogSettings {
  /** What an event looks like. */
  public enum Format {
    TEXT,
    JSON
  }

  public static final Setting<Format> FORMAT =
      Setting.choice(
          "log-format", Format.TEXT, "TEXT for people, or JSON: an object on each line.");

  private LogSettings() {}
}
