package io.letomq.journal.internal.write;

import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.JournalHealth;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Segments;
import io.letomq.journal.internal.segment.RecoveredJournal;
import io.letomq.journal.internal.segment.SegmentScanner;
import io.letomq.journal.internal.segment.SegmentSummary;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The slow file work, on a thread of its own: it fills spare files, summarises sealed segments and
 * removes reclaimed ones.
 */
public final class FileMaintenance {
  private static final Logger LOG = LoggerFactory.getLogger(FileMaintenance.class);

  private final Disk disk;
  private final Executor thread;
  private final JournalHealth health;
  private final SpareFiles reserve;
  private final long journalId;
  private final long segmentBytes;
  private final ReadWindow window = new ReadWindow();

  /**
   * Lengths by base. A segment waits a second or two here, as under steady traffic most are
   * reclaimed by then.
   */
  private final NavigableMap<Long, Long> unsummarised = new TreeMap<>();

  private long summariseUpTo = -1;
  private long newestAtLastTick = -1;
  private boolean working;
  private Runnable onRoom = () -> {};

  public FileMaintenance(
      Disk disk,
      Executor thread,
      JournalHealth health,
      SpareFiles reserve,
      long journalId,
      long segmentBytes) {
    this.disk = disk;
    this.thread = thread;
    this.health = health;
    this.reserve = reserve;
    this.journalId = journalId;
    this.segmentBytes = segmentBytes;
  }

  /**
   * Starts on what recovery left to do. The action runs whenever there may be new room for the
   * writer.
   */
  public void start(RecoveredJournal recovery, Runnable roomAction) throws IOException {
    onRoom = roomAction;
    for (long base : recovery.listing().summaries()) {
      if (!recovery.listing().segments().contains(base))
        disk.deleteIfPresent(JournalFiles.summaryName(base));
    }
    for (long base : recovery.unsummarised())
      unsummarised.put(base, recovery.index().segments().containing(base).length());
    submit(this::startWork);
  }

  /** Takes over a segment that the writer has left, whose file has that size. */
  void sealed(Segments.Span segment, long fileBytes) {
    submit(
        () -> {
          if (fileBytes - segment.length() > segmentBytes / 8) {
            try (Disk.File file = disk.open(JournalFiles.segmentName(segment.base()))) {
              file.truncate(segment.length());
            }
          }
          unsummarised.put(segment.base(), segment.length());
          startWork();
        });
  }

  /** Removes the oldest segment, which nothing needs any more. */
  public void retire(long base) {
    submit(
        () -> {
          unsummarised.remove(base);
          disk.deleteIfPresent(JournalFiles.summaryName(base));
          String spare = reserve.wantsReclaimedFile() ? reserve.newName() : null;
          if (spare == null) disk.deleteIfPresent(JournalFiles.segmentName(base));
          else disk.rename(JournalFiles.segmentName(base), spare);
          // Were a later segment's removal to last and not this one, its messages would come back.
          disk.syncNames();
          if (spare != null) makeSpare(spare, false);
          reserve.assess();
          onRoom.run();
          startWork();
        });
  }

  /** Called on this thread, about once a second. */
  public void tick() throws IOException {
    summariseUpTo = newestAtLastTick;
    if (!unsummarised.isEmpty()) newestAtLastTick = unsummarised.lastKey();
    reserve.assess();
    startWork();
  }

  private void submit(JournalHealth.Task task) {
    thread.execute(health.guarded(task));
  }

  private void startWork() {
    if (working) return;
    working = true;
    submit(this::work);
  }

  /** Does one file's work in each task, so that retiring a segment never waits for long. */
  private void work() throws IOException {
    working = false;
    if (addSpare() || summariseOne()) startWork();
  }

  private boolean addSpare() throws IOException {
    if (!reserve.wantsNewFile()
        || disk.space().usableBytes() < segmentBytes
        || !makeSpare(reserve.newName(), true)) return false;
    onRoom.run();
    return true;
  }

  private boolean makeSpare(String name, boolean isNew) throws IOException {
    try (Disk.File file = isNew ? disk.create(name) : disk.open(name)) {
      long size = file.size();
      if (size != segmentBytes) {
        if (size > segmentBytes) file.truncate(segmentBytes);
        else file.zero(size & -Disk.BLOCK_BYTES, segmentBytes);
        file.sync();
      }
    } catch (IOException noRoom) {
      disk.deleteIfPresent(name);
      reserve.noteAllocation(noRoom);
      return false;
    }
    reserve.add(name);
    reserve.noteAllocation(null);
    return true;
  }

  private boolean summariseOne() throws IOException {
    if (reserve.isLacking() || unsummarised.floorKey(summariseUpTo) == null) return false;
    Map.Entry<Long, Long> oldest = unsummarised.pollFirstEntry();
    SegmentSummary summary;
    try (var segment = new SegmentScanner(disk, window, journalId, oldest.getKey())) {
      summary = SegmentSummary.ofSealed(segment, oldest.getValue());
    }
    try {
      summary.store(disk, journalId);
    } catch (IOException noRoom) {
      LOG.warn(
          "{} cannot be written ({}), so the next start reads that segment in full.",
          disk.folder().resolve(JournalFiles.summaryName(summary.base())),
          noRoom.getMessage());
      disk.deleteIfPresent(JournalFiles.summaryName(summary.base()));
    }
    return true;
  }
}
