package io.letomq.journal;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.journal.internal.Journal;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.IdentityFile;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.JournalSettings;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.journal.internal.disk.LocalDisk;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.segment.SegmentScanner;
import io.letomq.journal.internal.segment.SegmentSummary;
import io.letomq.journal.internal.threads.ThreadWorkers;
import io.letomq.testkit.store.StoreContents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A journal in real files, with short ways to open it and to harm it. */
record JournalFolder(Path path) {
  static final int SEGMENT_BYTES = 64 * 1024;

  StoreContext context(StoreContext.Purpose purpose) {
    return StoreContext.of(purpose, Settings.NONE.with(JournalSettings.DIRECTORY, path), path);
  }

  StorageManager open(StoreContext.Purpose purpose) {
    return Journal.open(
        LocalDisk.open(context(purpose)),
        new ThreadWorkers(),
        new JournalSizes(SEGMENT_BYTES, 0, -1, -1),
        context(purpose),
        new Random());
  }

  StoreContents contents() {
    try (StorageManager store = open(StoreContext.Purpose.READ)) {
      return StoreContents.of(store);
    }
  }

  List<String> check() {
    return JournalTools.check(context(StoreContext.Purpose.READ));
  }

  /** Writes at once the summaries that a running journal writes within seconds. */
  void summarise() throws IOException {
    try (Disk disk = LocalDisk.open(context(StoreContext.Purpose.WRITE))) {
      JournalFiles listing = JournalFiles.of(disk);
      long journalId = IdentityFile.read(disk, listing);
      for (long base : listing.segments().headSet(listing.segments().last())) {
        try (var segment = new SegmentScanner(disk, new ReadWindow(), journalId, base)) {
          SegmentSummary.ofSealed(segment, listing.segments().higher(base) - base)
              .store(disk, journalId);
        }
      }
    }
  }

  List<Path> files(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  void deleteSummaries() throws IOException {
    for (Path summary : files(".summary")) Files.delete(summary);
  }

  /** Each file's name and bytes. */
  Map<Path, ByteBuffer> snapshot() throws IOException {
    Map<Path, ByteBuffer> snapshot = new TreeMap<>();
    for (Path file : files("")) snapshot.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
    return snapshot;
  }

  /** Flips a bit where a segment holds the text, and returns that segment. */
  Path flipBitIn(String text) throws IOException {
    for (Path segment : files(".segment")) {
      int at =
          new String(Files.readAllBytes(segment), java.nio.charset.StandardCharsets.ISO_8859_1)
              .indexOf(text);
      if (at < 0) continue;
      flipBit(segment, at);
      return segment;
    }
    throw new AssertionError("no segment holds " + text);
  }

  static void flipBit(Path file, int offset) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[offset] ^= (byte) (1 << (offset % 8));
    Files.write(file, bytes);
  }
}
