package io.letomq.journal.internal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.sun.nio.file.ExtendedOpenOption;
import io.letomq.core.store.DiskSpace;
import io.letomq.core.store.Folders;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A real folder, locked against other processes and against other users in this one. */
public final class LocalDisk implements Disk {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDisk.class);
  private static final String LOCK_NAME = "lock";

  private final Path folder;
  private final FileStore fileSystem;
  private final @Nullable FileChannel folderChannel;
  private final Set<OpenOption> options = new HashSet<>(Set.of(READ));
  private final ByteBuffer zeros = Disk.alignedBuffer(256 * 1024);

  /**
   * Heap buffers pass through this. Given one for direct I/O, Java 17 breaks later I/O on the same
   * thread.
   */
  private final ByteBuffer staging = Disk.alignedBuffer(128 * 1024);

  private @Nullable FileChannel lockChannel;

  private LocalDisk(Path folder) throws IOException {
    this.folder = folder;
    fileSystem = Files.getFileStore(folder);
    folderChannel = Folders.open(folder);
  }

  public static LocalDisk open(StoreContext context) {
    Path folder =
        context
            .instance()
            .resolve(context.settings().get(JournalSettings.DIRECTORY))
            .toAbsolutePath()
            .normalize();
    boolean writable = context.purpose() != StoreContext.Purpose.READ;
    if (!context.purpose().mayCreate() && !Files.isDirectory(folder))
      throw IdentityFile.noJournal(folder);
    try {
      if (writable) createDurably(folder);
      var disk = new LocalDisk(folder);
      try {
        disk.take(writable, context.settings().get(JournalSettings.TYPE));
        return disk;
      } catch (IOException | RuntimeException refusal) {
        disk.close();
        throw refusal;
      }
    } catch (IOException failure) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "The journal's folder %s cannot be used (%s). Give this user access to it, or set store.directory to another folder."
              .formatted(folder, failure),
          failure);
    }
  }

  private static void createDurably(Path folder) throws IOException {
    if (Files.isDirectory(folder)) return;
    Path parent = requireNonNull(folder.getParent());
    createDurably(parent);
    Files.createDirectories(folder);
    Folders.sync(parent);
  }

  private void take(boolean writable, JournalSettings.Type type) throws IOException {
    // Closing any channel to a file drops the process's lock on it. So a second user in this JVM
    // must be turned away before it opens the lock file, which the JVM's own table of locks does
    // here.
    if (folderChannel != null) lock(folderChannel, true);
    Path lockFile = folder.resolve(LOCK_NAME);
    if (writable) {
      options.add(WRITE);
      if (type == JournalSettings.Type.ASYNCIO && allowsDirectIo(lockFile))
        options.add(ExtendedOpenOption.DIRECT);
      lockChannel = FileChannel.open(lockFile, CREATE, WRITE);
      lock(lockChannel, false);
    } else if (Files.exists(lockFile)) {
      boolean shared = !Files.isWritable(lockFile);
      lockChannel = FileChannel.open(lockFile, shared ? READ : WRITE);
      lock(lockChannel, shared);
    }
  }

  private void lock(FileChannel channel, boolean shared) throws IOException {
    try {
      if (channel.tryLock(0, Long.MAX_VALUE, shared) == null) throw inUse(null);
    } catch (OverlappingFileLockException heldInThisProcess) {
      throw inUse(heldInThisProcess);
    }
  }

  private StoreException inUse(@Nullable Throwable cause) {
    return new StoreException(
        StoreException.Problem.IN_USE,
        "The journal in %s is in use by another broker or tool. Stop that one first, or set store.directory to another folder."
            .formatted(folder),
        cause);
  }

  private boolean allowsDirectIo(Path probe) {
    try (var channel = FileChannel.open(probe, CREATE, READ, WRITE, ExtendedOpenOption.DIRECT)) {
      channel.read(staging.slice(0, BLOCK_BYTES), BLOCK_BYTES);
      return true;
    } catch (IOException | UnsupportedOperationException refusal) {
      LOG.info(
          "The file system of {} refuses direct I/O ({}), so the journal uses NIO.",
          folder,
          refusal.getMessage());
      return false;
    }
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> String.valueOf(file.getFileName())).toList();
    }
  }

  @Override
  public File open(String name) throws IOException {
    return new LocalFile(FileChannel.open(folder.resolve(name), options));
  }

  @Override
  public File create(String name) throws IOException {
    Set<OpenOption> creating = new HashSet<>(options);
    creating.addAll(Set.of(CREATE, TRUNCATE_EXISTING));
    return new LocalFile(FileChannel.open(folder.resolve(name), creating));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(folder.resolve(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void deleteIfPresent(String name) throws IOException {
    Files.deleteIfExists(folder.resolve(name));
  }

  @Override
  public void syncNames() throws IOException {
    if (folderChannel != null) folderChannel.force(true);
  }

  @Override
  public DiskSpace space() throws IOException {
    return DiskSpace.of(fileSystem);
  }

  @Override
  public void close() throws IOException {
    try (folderChannel) {
      if (lockChannel != null) lockChannel.close();
    }
  }

  private final class LocalFile implements File {
    private final FileChannel channel;

    LocalFile(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public long size() throws IOException {
      return channel.size();
    }

    @Override
    public void read(ByteBuffer into, long offset) throws IOException {
      if (into.isDirect()) {
        int start = into.position();
        // Only the end of the file makes a read stop within a block.
        for (long at = offset;
            into.hasRemaining() && at % BLOCK_BYTES == 0;
            at = offset + into.position() - start) {
          if (channel.read(into, at) <= 0) return;
        }
        return;
      }
      synchronized (staging) {
        for (long at = offset; into.hasRemaining(); at += staging.capacity()) {
          read(staging.clear().limit(Math.min(into.remaining(), staging.capacity())), at);
          into.put(staging.flip());
          if (staging.limit() < staging.capacity()) return;
        }
      }
    }

    @Override
    public void write(ByteBuffer from, long offset) throws IOException {
      if (from.isDirect()) {
        for (long at = offset; from.hasRemaining(); ) at += channel.write(from, at);
        return;
      }
      synchronized (staging) {
        for (long at = offset; from.hasRemaining(); at += staging.capacity()) {
          int count = Math.min(from.remaining(), staging.capacity());
          write(staging.clear().put(from.slice(from.position(), count)).flip(), at);
          from.position(from.position() + count);
        }
      }
    }

    @Override
    public void zero(long fromOffset, long toOffset) throws IOException {
      for (long at = fromOffset; at < toOffset; at += zeros.capacity()) {
        write(zeros.slice(0, (int) Math.min(zeros.capacity(), toOffset - at)), at);
      }
    }

    @Override
    public void truncate(long size) throws IOException {
      channel.truncate(size);
    }

    @Override
    public void sync() throws IOException {
      channel.force(false);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
