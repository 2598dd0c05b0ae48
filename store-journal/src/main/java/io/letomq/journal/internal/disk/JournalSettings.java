package io.letomq.journal.internal.disk;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;

/** The journal's keys under {@code store}. */
public final class JournalSettings {
  /** How the files are read and written. */
  public enum Type {
    /** Direct I/O, past the operating system's cache. */
    ASYNCIO,
    /** Through the operating system's cache. */
    NIO
  }

  private static final long MIN_FILE_BYTES = 64 * 1024;
  private static final long MAX_FILE_BYTES = 1024 * 1024 * 1024;

  public static final Setting<String> DIRECTORY =
      Setting.text("directory", "data/journal", "The folder that holds the journal.");
  public static final Setting<Type> TYPE =
      Setting.choice(
          "journal-type",
          Type.ASYNCIO,
          "ASYNCIO is direct I/O, and falls back to NIO where the file system refuses it.");
  public static final Setting<Long> FILE_SIZE =
      Setting.of(
          "journal-file-size",
          "10MiB",
          "The size of each of the journal's files.",
          JournalSettings::fileBytes);

  private JournalSettings() {}

  private static long fileBytes(String text) {
    long bytes = Quantities.bytes(text);
    if (bytes < MIN_FILE_BYTES || bytes > MAX_FILE_BYTES)
      throw new IllegalArgumentException("write a size from 64KiB to 1GiB");
    return Disk.wholeBlocks(bytes);
  }
}
