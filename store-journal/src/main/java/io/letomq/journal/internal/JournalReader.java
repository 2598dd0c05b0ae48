package io.letomq.journal.internal;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.SharedMessages;
import io.letomq.core.store.StoredForms;
import io.letomq.core.store.StoredRecord;
import io.letomq.journal.internal.disk.DamagedFileException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.DefinitionCodec;
import io.letomq.journal.internal.index.Extent;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.IndexRow;
import io.letomq.journal.internal.index.IndexUpdate;
import io.letomq.journal.internal.index.Segments;
import io.letomq.journal.internal.segment.StoredFrame;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers reads, on one thread. It looks a location up and reads it within one task, and a
 * reclaimed segment passes through {@link #forget} on that thread before it goes, so no file is
 * reused under a read.
 */
public final class JournalReader implements Closeable {
  private static final int MAX_OPEN_FILES = 32;
  private static final long MAX_RECORD_PAGE_BYTES = 4 * 1024 * 1024;

  /** Frames further apart than this are fetched by separate reads. */
  private static final long MAX_GAP_BYTES = 32 * 1024;

  /** A guess at what a frame holds besides its message's bytes. A wrong one costs a second read. */
  private static final int FRAME_OVERHEAD_BYTES = 512;

  /** A frame to read, in a segment that is at least that long. */
  private record Wanted(Segments.Span segment, long offset, long expectedBytes) {}

  private final Disk disk;
  private final long journalId;
  private final Index index;
  private final MessageFormats formats;
  private final ReadWindow window;
  private final SharedMessages byLocation = new SharedMessages();
  private final Map<Long, Disk.File> openFiles = new LinkedHashMap<>(16, 0.75f, true);

  public JournalReader(
      Disk disk, long journalId, Index index, MessageFormats formats, ReadWindow window) {
    this.disk = disk;
    this.journalId = journalId;
    this.index = index;
    this.formats = formats;
    this.window = window;
  }

  /** A reader of the same files, for the same thread. */
  JournalReader through(Index frozen) {
    return new JournalReader(disk, journalId, frozen, formats, window);
  }

  /** Call it before the writer starts, or on a frozen index. */
  public Recovered recovered() throws IOException {
    List<Long> mark = definitions(DefinitionCodec.MARK, BinaryReader::number);
    return new Recovered(
        mark.isEmpty() ? 0 : mark.get(0),
        definitions(DefinitionCodec.ADDRESSES, DefinitionCodec::readAddress),
        definitions(DefinitionCodec.QUEUES, StoredForms::readQueue),
        index.entries().occupiedLanes(),
        definitions(DefinitionCodec.BRANCHES, in -> StoredForms.readBranch(in, formats)),
        index.values().recordSpaces());
  }

  private <T> List<T> definitions(String space, Function<BinaryReader, T> decoder)
      throws IOException {
    return readAll(() -> index.values().all(space), frame -> decoder.apply(frame.payload()));
  }

  public List<Entry> entries(Page page) throws IOException {
    List<IndexRow> rows;
    List<@Nullable Message> known = new ArrayList<>();
    List<Wanted> wanted = new ArrayList<>();
    synchronized (index) {
      rows = index.entries().page(page);
      for (IndexRow row : rows) {
        Message message = byLocation.get(row.location());
        known.add(message);
        if (message == null)
          wanted.add(locate(row.location(), row.inlineBytes() + FRAME_OVERHEAD_BYTES));
      }
    }
    List<Entry> entries = new ArrayList<>(rows.size());
    var frames = new FrameRun(wanted);
    long bytes = 0;
    for (IndexRow row : rows) {
      Message message = known.get(entries.size());
      if (message == null) {
        StoredFrame frame = frames.next();
        message = frame.payload().message(formats);
        if (row.shareBytes() < frame.length()) byLocation.put(row.location(), message);
      }
      entries.add(new Entry(row.placement(page.after()), message));
      bytes += message.bytes().length;
      if (bytes >= page.maxBytes()) break;
    }
    return entries;
  }

  public Optional<byte[]> chunk(long largeBodyId, int number) throws IOException {
    return readAll(
            () -> Stream.ofNullable(index.bodies().chunk(largeBodyId, number)).toList(),
            StoredFrame::payloadBytes)
        .stream()
        .findFirst();
  }

  public List<StoredRecord> records(String space, String afterKey, int maxCount)
      throws IOException {
    return readAll(
        () -> index.values().after(space, afterKey, maxCount, MAX_RECORD_PAGE_BYTES),
        frame ->
            new StoredRecord(
                space, ((IndexUpdate.Put) frame.update()).key(), frame.payloadBytes()));
  }

  private <T> List<T> readAll(Supplier<List<Extent>> lookUp, Function<StoredFrame, T> decoder)
      throws IOException {
    List<Wanted> wanted = new ArrayList<>();
    synchronized (index) {
      for (Extent extent : lookUp.get()) wanted.add(locate(extent.location(), extent.bytes()));
    }
    List<T> values = new ArrayList<>(wanted.size());
    var frames = new FrameRun(wanted);
    while (values.size() < wanted.size()) values.add(decoder.apply(frames.next()));
    return values;
  }

  private Wanted locate(long location, long expectedBytes) {
    Segments.Span segment = index.segments().containing(location);
    return new Wanted(segment, location - segment.base(), expectedBytes);
  }

  /** Reads the wanted frames in turn, fetching neighbours together. */
  private final class FrameRun {
    private final List<Wanted> wanted;
    private int next;
    private int fetchedUpTo;

    FrameRun(List<Wanted> wanted) {
      this.wanted = wanted;
    }

    StoredFrame next() throws IOException {
      if (next == fetchedUpTo) aimAtNeighbours();
      Wanted frame = wanted.get(next++);
      StoredFrame stored =
          StoredFrame.read(
              window,
              frame.offset(),
              frame.segment().length(),
              Frame.salt(journalId, frame.segment().base() + frame.offset()));
      if (stored == null)
        throw new DamagedFileException(
            disk,
            JournalFiles.segmentName(frame.segment().base()),
            frame.offset(),
            "a record fails its checksum");
      return stored;
    }

    private void aimAtNeighbours() throws IOException {
      Wanted last = wanted.get(fetchedUpTo++);
      for (; fetchedUpTo < wanted.size(); fetchedUpTo++) {
        Wanted following = wanted.get(fetchedUpTo);
        long distance = following.offset() - last.offset();
        if (following.segment().base() != last.segment().base()
            || distance < 0
            || distance > last.expectedBytes() + MAX_GAP_BYTES) break;
        last = following;
      }
      window.aim(
          fileOf(last.segment().base()),
          Math.min(last.offset() + last.expectedBytes(), last.segment().length()));
    }
  }

  private Disk.File fileOf(long base) throws IOException {
    Disk.File file = openFiles.get(base);
    if (file == null) {
      if (openFiles.size() == MAX_OPEN_FILES) forget(openFiles.keySet().iterator().next());
      file = disk.open(JournalFiles.segmentName(base));
      openFiles.put(base, file);
    }
    return file;
  }

  void forget(long base) throws IOException {
    Disk.File file = openFiles.remove(base);
    if (file != null) file.close();
  }

  @Override
  public void close() throws IOException {
    for (long base : List.copyOf(openFiles.keySet())) forget(base);
  }
}
