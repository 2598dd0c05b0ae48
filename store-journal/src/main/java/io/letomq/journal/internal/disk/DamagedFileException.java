package io.letomq.journal.internal.disk;

import java.io.IOException;

/** A file of the journal does not hold what was written to it. */
public final class DamagedFileException extends IOException {
  public DamagedFileException(Disk disk, String fileName, long offset, String what) {
    super("%s at offset %d: %s".formatted(disk.folder().resolve(fileName), offset, what));
  }

  /** The file, the offset and what is wrong there. */
  public String description() {
    return String.valueOf(getMessage());
  }
}
