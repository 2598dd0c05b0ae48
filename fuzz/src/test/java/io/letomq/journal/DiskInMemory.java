package io.letomq.journal;

import io.letomq.core.store.DiskSpace;
import io.letomq.journal.internal.disk.Disk;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Files that are written whole, at once, and then only read. */
final class DiskInMemory implements Disk {
  private final Map<String, byte[]> files;

  DiskInMemory(Map<String, byte[]> files) {
    this.files = new HashMap<>(files);
  }

  @Override
  public Path folder() {
    return Path.of("memory");
  }

  @Override
  public List<String> names() {
    return List.copyOf(files.keySet());
  }

  @Override
  public File open(String name) {
    return new Named(name);
  }

  @Override
  public File create(String name) {
    return new Named(name);
  }

  @Override
  public void rename(String from, String to) {
    files.put(to, files.remove(from));
  }

  @Override
  public void deleteIfPresent(String name) {
    files.remove(name);
  }

  @Override
  public void syncNames() {}

  @Override
  public DiskSpace space() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}

  private final class Named implements File {
    private final String name;

    Named(String name) {
      this.name = name;
    }

    @Override
    public long size() {
      return files.get(name).length;
    }

    @Override
    public void read(ByteBuffer into, long offset) {
      if (offset < size())
        into.put(files.get(name), (int) offset, (int) Math.min(into.remaining(), size() - offset));
    }

    @Override
    public void write(ByteBuffer from, long offset) {
      byte[] whole = new byte[from.remaining()];
      from.get(whole);
      files.put(name, whole);
    }

    @Override
    public void zero(long fromOffset, long toOffset) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void truncate(long size) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void sync() {}

    @Override
    public void close() {}
  }
}
