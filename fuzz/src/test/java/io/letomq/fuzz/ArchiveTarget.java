package io.letomq.fuzz;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.StorageManager;
import io.letomq.migrations.copy.Archive;
import io.letomq.migrations.copy.Copier;
import io.letomq.migrations.copy.CopyException;
import io.letomq.migrations.copy.Exporter;
import io.letomq.migrations.copy.Progress;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** {@link Items}: the damage, and then an archive's frames. It is imported or refused in words. */
final class ArchiveTarget implements Target {
  private static final String SIGNATURE = "Leto archive\n";

  private final Path file = Stores.scratchFile();
  private final MessageFormats formats = MessageFormats.installed();
  private final Copier copier = new Copier(Progress.UNWATCHED);

  @Override
  public List<byte[]> seeds() throws IOException {
    Copier.TargetOpener source = Stores.empty();
    try (StorageManager store = source.open()) {
      store.commit(Stores.contents()).join();
    }
    try (StorageManager store = source.open()) {
      Exporter.of(store.snapshot().join(), Progress.UNWATCHED).toFile(file);
    }
    ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
    in.position(SIGNATURE.length() + Integer.BYTES);
    List<byte[]> items = new ArrayList<>(List.of(new byte[3]));
    while (in.hasRemaining()) {
      byte[] item = new byte[in.getInt()];
      in.getInt();
      in.get(item).getInt();
      items.add(item);
    }
    return List.of(Items.join(items));
  }

  @Override
  public void run(byte[] input) throws IOException {
    List<byte[]> items = Items.split(input);
    if (items.isEmpty()) return;
    byte[] archive = framed(items.subList(1, items.size()));
    Items.damage(archive, items.get(0));
    try {
      copier.load(new Archive(Files.write(file, archive), formats), Stores.empty());
    } catch (CopyException refusal) {
      // That is an answer.
    }
  }

  private static byte[] framed(List<byte[]> items) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeBytes(SIGNATURE);
    out.writeInt(1);
    CRC32C checksum = new CRC32C();
    for (byte[] item : items) {
      checksum.update(item);
      out.writeInt(item.length);
      out.writeInt(~item.length);
      out.write(item);
      out.writeInt((int) checksum.getValue());
    }
    return bytes.toByteArray();
  }
}
