package io.letomq.jdbc.internal.h2;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;

/**
 * Keeps H2's writes in order when the power fails. H2 trusts a chunk whose last block is there, and
 * falls back to old commits if the file's header names a chunk that is not. So each of those two is
 * written only once everything before it is on disk. Public only because H2 makes its instances.
 */
public final class H2OrderedPath extends FilePathWrapper {
  private static final String SCHEME = "letoOrdered";

  static {
    FilePath.register(new H2OrderedPath());
  }

  /** The name under which H2 opens a database this way. */
  static String nameOf(Path database) {
    return SCHEME + ":" + database;
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public FileChannel open(String mode) throws IOException {
    return new Channel(getBase().open(mode));
  }

  static final class Channel extends FileBaseDefault {
    private static final int BLOCK_BYTES = 4096;

    private final FileChannel file;

    Channel(FileChannel file) {
      this.file = file;
    }

    /** Leaves a chunk's last block for the caller's next call. */
    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It does not use the file's position.
    public int write(ByteBuffer bytes, long position) throws IOException {
      boolean isHeader = position == 0;
      if (isHeader || bytes.remaining() <= BLOCK_BYTES) {
        file.force(false);
        return file.write(bytes, position);
      }
      int written =
          file.write(bytes.slice(bytes.position(), bytes.remaining() - BLOCK_BYTES), position);
      bytes.position(bytes.position() + written);
      return written;
    }

    @Override
    protected void implTruncate(long size) throws IOException {
      file.force(false);
      file.truncate(size);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Nor does this.
    public int read(ByteBuffer bytes, long position) throws IOException {
      return file.read(bytes, position);
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public void force(boolean metaData) throws IOException {
      file.force(metaData);
    }

    /**
     * Writers exclude each other, and a query may read beside one. Both bytes lie past any data,
     * because Windows lets nobody else read what is locked.
     */
    @Override
    public FileLock tryLock(long position, long size, boolean shared) throws IOException {
      return file.tryLock(Long.MAX_VALUE - (shared ? 2 : 1), 1, shared);
    }

    @Override
    protected void implCloseChannel() throws IOException {
      file.close();
    }
  }
}
