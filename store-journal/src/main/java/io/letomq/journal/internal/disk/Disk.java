package io.letomq.journal.internal.disk;

import io.letomq.core.store.DiskSpace;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/**
 * The journal's folder, held by this process alone. A change to its names lasts only after {@link
 * #syncNames}.
 */
public interface Disk extends Closeable {
  /** Every read and write covers whole blocks, so that a torn write cannot reach its neighbours. */
  int BLOCK_BYTES = 4096;

  /** An open file. What is written to it lasts only after {@link #sync}. */
  interface File extends Closeable {
    long size() throws IOException;

    /** Fills the buffer, unless the file ends first. */
    void read(ByteBuffer into, long offset) throws IOException;

    void write(ByteBuffer from, long offset) throws IOException;

    /** Writes zeros, which makes the file system set the blocks aside. */
    void zero(long fromOffset, long toOffset) throws IOException;

    void truncate(long size) throws IOException;

    void sync() throws IOException;
  }

  static long wholeBlocks(long bytes) {
    return (bytes + BLOCK_BYTES - 1) & -BLOCK_BYTES;
  }

  /** A buffer that direct I/O can use without a copy. */
  static ByteBuffer alignedBuffer(int bytes) {
    return ByteBuffer.allocateDirect(bytes + BLOCK_BYTES).alignedSlice(BLOCK_BYTES).slice(0, bytes);
  }

  Path folder();

  List<String> names() throws IOException;

  File open(String name) throws IOException;

  /** Makes an empty file, in place of any other of that name. */
  File create(String name) throws IOException;

  void rename(String from, String to) throws IOException;

  void deleteIfPresent(String name) throws IOException;

  void syncNames() throws IOException;

  DiskSpace space() throws IOException;
}
