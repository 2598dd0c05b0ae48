package io.letomq.journal.internal.disk;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.store.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The file that says which version of the format a folder holds, and gives the journal a random id.
 * Every group repeats the id, so neither a message's bytes nor another journal's file can pass for
 * one.
 */
public final class IdentityFile {
  public static final String FILE_NAME = "identity";
  public static final int VERSION = 1;
  private static final String DRAFT_NAME = "identity.new";

  private IdentityFile() {}

  static StoreException noJournal(Path folder) {
    return new StoreException(
        StoreException.Problem.MISCONFIGURED,
        "There is no journal in %s. Check store.directory, or start the broker once to make one."
            .formatted(folder));
  }

  public static void create(Disk disk, long journalId) throws IOException {
    try (Disk.File file = disk.create(DRAFT_NAME)) {
      SmallFile.write(file, new BinaryWriter(16).number(VERSION).number(journalId).toByteArray());
      file.sync();
    }
    disk.rename(DRAFT_NAME, FILE_NAME);
    disk.syncNames();
  }

  public static long read(Disk disk, JournalFiles listing) throws IOException {
    if (listing.isBlank()) throw noJournal(disk.folder());
    if (!listing.hasIdentity())
      throw new DamagedFileException(disk, FILE_NAME, 0, "the file is missing");
    ByteBuffer content = SmallFile.read(disk, FILE_NAME);
    if (content == null)
      throw new DamagedFileException(disk, FILE_NAME, 0, "the file fails its checksum");
    var in = new BinaryReader(content);
    long version = in.number();
    if (version > VERSION) {
      throw new StoreException(
          StoreException.Problem.FAILED,
          "The journal in %s is at version %d, but this broker supports up to %d. Nothing was changed. Start the newer broker that wrote it, or restore a backup from before the upgrade."
              .formatted(disk.folder(), version, VERSION));
    }
    return in.number();
  }
}
