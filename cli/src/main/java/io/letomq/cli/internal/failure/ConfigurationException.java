package io.letomq.cli.internal.failure;

/** A file cannot be used. The text names the file, the line where known, and the remedy. */
public final class ConfigurationException extends RuntimeException {
  public ConfigurationException(String file, int line, String problem) {
    super(file + (line > 0 ? ", line " + line : "") + ": " + problem);
  }
}
