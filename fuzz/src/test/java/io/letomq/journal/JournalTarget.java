package io.letomq.journal;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Change;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.fuzz.Items;
import io.letomq.fuzz.Stores;
import io.letomq.fuzz.Target;
import io.letomq.journal.internal.JournalReader;
import io.letomq.journal.internal.disk.DamagedFileException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.IdentityFile;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.repair.Inspection;
import io.letomq.journal.internal.segment.GroupHeader;
import io.letomq.journal.internal.segment.RecoveredJournal;
import io.letomq.journal.internal.write.ChangeEncoder;
import io.letomq.testkit.store.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * {@link Items}: the damage, and then the frames of a segment, each from the length of its update
 * on. Recovery and reading give a result or name the damage, and the check always gives a result.
 */
public final class JournalTarget implements Target {
  private static final long JOURNAL_ID = 7;
  private static final int FRAMES_IN_GROUP = 6;

  private final MessageFormats formats = MessageFormats.installed();
  private final ReadWindow window = new ReadWindow();

  @Override
  public List<byte[]> seeds() {
    List<Change> changes = new ArrayList<>(Stores.contents());
    changes.add(new Change.Remove(Samples.slot(1, 6)));
    changes.add(new Change.DeleteRecord("s", "gone"));
    changes.add(new Change.DropChunks(8));
    changes.add(new Change.DeleteQueue(9));
    List<byte[]> items = new ArrayList<>(List.of(new byte[3]));
    for (Frame frame : ChangeEncoder.encode(changes)) {
      byte[] head = Arrays.copyOfRange(frame.head(), Frame.FACT_LENGTH_AT, frame.head().length);
      items.add(new BinaryWriter(0).raw(head).raw(frame.tail()).toByteArray());
    }
    return List.of(Items.join(items));
  }

  @Override
  public void run(byte[] input) throws IOException {
    List<byte[]> items = Items.split(input);
    if (items.size() < 2) return;
    byte[] segment = segment(items.subList(1, items.size()));
    Items.damage(segment, items.get(0));
    Disk disk = new DiskInMemory(Map.of(JournalFiles.segmentName(0), segment));
    IdentityFile.create(disk, JOURNAL_ID);
    Inspection.check(disk);
    try {
      readAll(disk, RecoveredJournal.read(disk, window));
    } catch (DamagedFileException | MalformedMessageException | IllegalArgumentException named) {
      // That is an answer.
    }
  }

  private void readAll(Disk disk, RecoveredJournal recovery) throws IOException {
    try (JournalReader reader =
        new JournalReader(disk, JOURNAL_ID, recovery.index(), formats, window)) {
      Recovered recovered = reader.recovered();
      for (long queueId : recovery.index().entries().census().keySet()) {
        for (int lane = 0; lane < Slot.LANE_COUNT; lane++)
          reader.entries(Page.after(Slot.start(queueId, lane), 100, 1 << 20));
      }
      for (String space : recovered.recordSpaces()) reader.records(space, "", 100);
      reader.chunk(2, 0);
    }
  }

  private static byte[] segment(List<byte[]> frames) {
    BinaryWriter segment = new BinaryWriter(Disk.BLOCK_BYTES);
    for (int first = 0; first < frames.size(); first += FRAMES_IN_GROUP) {
      int end = Math.min(frames.size(), first + FRAMES_IN_GROUP);
      segment.raw(group(frames.subList(first, end), segment.length()));
    }
    return segment.toByteArray();
  }

  private static byte[] group(List<byte[]> frames, long location) {
    int framesBytes = frames.stream().mapToInt(frame -> Frame.FACT_LENGTH_AT + frame.length).sum();
    byte[] group = new byte[(int) GroupHeader.groupBytes(framesBytes)];
    ByteBuffer out = ByteBuffer.wrap(group).position(GroupHeader.BYTES);
    CRC32C all = new CRC32C();
    for (byte[] frame : frames) {
      CRC32C own = new CRC32C();
      own.update(frame);
      GroupHeader.addFrameChecksum(all, (int) own.getValue());
      int salt = Frame.salt(JOURNAL_ID, location + out.position());
      out.putInt(Frame.FACT_LENGTH_AT + frame.length)
          .putInt((int) own.getValue() ^ salt)
          .put(frame);
    }
    new GroupHeader(JOURNAL_ID, location, 0, framesBytes, (int) all.getValue())
        .writeTo(out.clear());
    return group;
  }
}
