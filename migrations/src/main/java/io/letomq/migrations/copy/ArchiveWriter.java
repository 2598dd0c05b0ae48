package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Writes an {@link Archive}. Until {@link #finish}, what it has written reads as cut short. */
final class ArchiveWriter implements Consumer<Change> {
  private final String name;
  private final DataOutputStream out;
  private final CRC32C checksum = new CRC32C();

  ArchiveWriter(String name, OutputStream target) throws IOException {
    this.name = name;
    out = new DataOutputStream(new BufferedOutputStream(target, Archive.BUFFER_BYTES));
    out.writeBytes(Archive.SIGNATURE);
    out.writeInt(Archive.VERSION);
  }

  @Override
  public void accept(Change change) {
    writeFrame(ChangeCodec.encode(change));
  }

  void finish() {
    writeFrame(new byte[0]);
  }

  private void writeFrame(byte[] item) {
    checksum.update(item);
    try {
      out.writeInt(item.length);
      out.writeInt(~item.length);
      out.write(item);
      out.writeInt((int) checksum.getValue());
      if (item.length == 0) out.flush();
    } catch (IOException failure) {
      throw new CopyException(
          "Cannot write to %s: %s. The archive is incomplete. Mend that, and export again."
              .formatted(name, failure.getMessage()),
          failure);
    }
  }
}
