package io.letomq.jdbc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;

/**
 * A topic that {@link Doctor} looks into. Each has a file of queries beside this class, whose rows
 * are findings: a severity, a text and an array of statements.
 */
public enum Check {
  DATABASE,
  SCHEMA,
  RIGHTS,
  DURABILITY,
  REPLICATION,
  PUBLICATIONS,
  TIMEOUTS,
  POOLER,
  SNAPSHOTS,
  ROOM;

  /** A blank line parts them, so that one which the role may not run does not stop the others. */
  List<String> queries() {
    try (InputStream in = Check.class.getResourceAsStream(this + ".sql")) {
      return List.of(new String(requireNonNull(in).readAllBytes(), UTF_8).split("\\r?\\n\\r?\\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
