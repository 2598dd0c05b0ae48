package io.letomq.journal;

import io.letomq.core.store.DiskSpace;
import io.letomq.journal.internal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A disk in memory that keeps only the promises of POSIX. It outlives the processes that {@link
 * #mount} it, and can lose power, fail a sync and fill up.
 */
public final class FakeDisk {
  private static final int BLOCK = Disk.BLOCK_BYTES;
  private static final int SECTOR = 512;
  private static final byte[] ZEROS = new byte[BLOCK];

  /** A block's array is never changed, so the cache and the platter can share it. */
  private static final class Inode {
    final List<byte[]> cached = new ArrayList<>();
    final List<byte[]> durable = new ArrayList<>();
    final BitSet dirty = new BitSet();
  }

  /** Gives the inode that name in place of any other; a null name deletes it. */
  private record NameChange(Inode inode, String name) {
    void applyTo(Map<String, Inode> names) {
      names.values().remove(inode);
      if (name != null) names.put(name, inode);
    }
  }

  private final Random random;
  private final Map<String, Inode> names = new TreeMap<>();
  private final Map<String, Inode> durableNames = new TreeMap<>();
  private final List<NameChange> unsyncedNames = new ArrayList<>();
  private long capacityBytes = 1L << 40;
  private long foreignBytes;
  private Mount mount;
  private int operationsLeft = -1;
  private boolean failNextSync;
  private boolean ignoreSyncs;
  private boolean ignoreNameSyncs;
  private Runnable meanwhile = () -> {};
  private long syncCount;
  private long bytesRead;
  private long bytesWritten;

  public FakeDisk(Random random) {
    this.random = random;
  }

  /** Gives the disk to a new process. Whatever the one before still tries has no effect. */
  Disk mount() {
    calm();
    mount = new Mount();
    return mount;
  }

  /** Runs the action within disk operations, where other threads would be running. */
  void meanwhile(Runnable action) {
    meanwhile = action;
  }

  /** The process ends after that many more operations. */
  public void killAfter(int operations) {
    operationsLeft = operations;
  }

  /** Calls off a kill or a failed sync that is still to come. */
  public void calm() {
    operationsLeft = -1;
    failNextSync = false;
  }

  public void kill() {
    mount = null;
  }

  public boolean isKilled() {
    return mount == null;
  }

  /**
   * Ends the process. Each change of a name and each sector that was not synced is kept, lost or
   * garbled.
   */
  public void cutPower() {
    kill();
    int keptOfFour = random.nextInt(5);
    for (NameChange change : unsyncedNames) {
      if (random.nextBoolean()) change.applyTo(durableNames);
    }
    unsyncedNames.clear();
    names.clear();
    names.putAll(durableNames);
    for (Inode inode : names.values()) {
      int least = Math.min(inode.cached.size(), inode.durable.size());
      int most = Math.max(inode.cached.size(), inode.durable.size());
      resize(
          inode.durable,
          random.nextBoolean() ? inode.cached.size() : random.nextInt(least, most + 1));
      inode.dirty.stream()
          .filter(block -> block < inode.durable.size())
          .forEach(
              block ->
                  inode.durable.set(
                      block, torn(inode.durable.get(block), inode.cached.get(block), keptOfFour)));
      inode.dirty.clear();
      inode.cached.clear();
      inode.cached.addAll(inode.durable);
    }
  }

  private byte[] torn(byte[] old, byte[] written, int keptOfFour) {
    if (random.nextInt(4) < keptOfFour) return written;
    if (random.nextBoolean()) return old;
    byte[] block = old.clone();
    for (int at = 0; at < BLOCK; at += SECTOR) {
      if (random.nextBoolean()) System.arraycopy(written, at, block, at, SECTOR);
      else if (random.nextInt(4) == 0) Arrays.fill(block, at, at + SECTOR, (byte) random.nextInt());
    }
    return block;
  }

  /** As on Linux, the failed blocks stay in the cache, count as clean, and never reach the disk. */
  public void failNextSync() {
    failNextSync = true;
  }

  /** Behaves as if the journal had no call to sync a file. */
  public void ignoreSyncs() {
    ignoreSyncs = true;
  }

  /** Behaves as if the journal had no call to sync its folder. */
  public void ignoreNameSyncs() {
    ignoreNameSyncs = true;
  }

  void capacity(long bytes) {
    capacityBytes = bytes;
  }

  /** Another program takes all the free space. */
  public void fillUp() {
    foreignBytes += usableBytes();
  }

  /** That program gives it back. */
  public void makeRoom() {
    foreignBytes = 0;
  }

  long journalBytes() {
    return names.values().stream().mapToLong(inode -> inode.cached.size()).sum() * BLOCK;
  }

  private long usableBytes() {
    return Math.max(0, capacityBytes - foreignBytes - journalBytes());
  }

  long syncCount() {
    return syncCount;
  }

  long bytesRead() {
    return bytesRead;
  }

  long bytesWritten() {
    return bytesWritten;
  }

  List<String> namesEndingIn(String suffix) {
    return names.keySet().stream().filter(name -> name.endsWith(suffix)).toList();
  }

  private static void resize(List<byte[]> blocks, int size) {
    while (blocks.size() < size) blocks.add(ZEROS);
    blocks.subList(size, blocks.size()).clear();
  }

  private void change(Inode inode, String name) {
    var change = new NameChange(inode, name);
    change.applyTo(names);
    unsyncedNames.add(change);
  }

  private final class Mount implements Disk {
    private void operation() throws IOException {
      if (mount == this) meanwhile.run();
      if (mount == this && operationsLeft >= 0 && operationsLeft-- == 0) kill();
      if (mount != this) throw new IOException("the process has ended");
    }

    private Inode find(String name) throws IOException {
      operation();
      Inode inode = names.get(name);
      if (inode == null) throw new java.nio.file.NoSuchFileException(name);
      return inode;
    }

    @Override
    public Path folder() {
      return Path.of("/journal");
    }

    @Override
    public List<String> names() throws IOException {
      operation();
      return List.copyOf(names.keySet());
    }

    @Override
    public File open(String name) throws IOException {
      return new OpenFile(this, find(name));
    }

    @Override
    public File create(String name) throws IOException {
      operation();
      if (!names.containsKey(name)) change(new Inode(), name);
      File file = new OpenFile(this, names.get(name));
      file.truncate(0);
      return file;
    }

    @Override
    public void rename(String from, String to) throws IOException {
      change(find(from), to);
    }

    @Override
    public void deleteIfPresent(String name) throws IOException {
      operation();
      if (names.containsKey(name)) change(names.get(name), null);
    }

    @Override
    public void syncNames() throws IOException {
      operation();
      if (ignoreNameSyncs) return;
      unsyncedNames.forEach(change -> change.applyTo(durableNames));
      unsyncedNames.clear();
    }

    @Override
    public DiskSpace space() {
      return new DiskSpace(foreignBytes + journalBytes(), usableBytes());
    }

    @Override
    public void close() {}
  }

  private final class OpenFile implements Disk.File {
    private final Mount owner;
    private final Inode inode;

    OpenFile(Mount owner, Inode inode) {
      this.owner = owner;
      this.inode = inode;
    }

    @Override
    public long size() {
      return (long) inode.cached.size() * BLOCK;
    }

    @Override
    public void read(ByteBuffer into, long offset) throws IOException {
      owner.operation();
      for (int block = firstBlock(offset, into.remaining());
          into.hasRemaining() && block < inode.cached.size();
          block++) {
        into.put(inode.cached.get(block));
        bytesRead += BLOCK;
      }
    }

    @Override
    public void write(ByteBuffer from, long offset) throws IOException {
      owner.operation();
      for (int block = firstBlock(offset, from.remaining()); from.hasRemaining(); block++) {
        byte[] bytes = new byte[BLOCK];
        from.get(bytes);
        put(block, bytes);
      }
    }

    @Override
    public void zero(long fromOffset, long toOffset) throws IOException {
      owner.operation();
      for (int block = firstBlock(fromOffset, toOffset - fromOffset);
          block < toOffset / BLOCK;
          block++) put(block, ZEROS);
    }

    private void put(int block, byte[] bytes) throws IOException {
      if (block >= inode.cached.size()) {
        if (usableBytes() < BLOCK) throw new IOException("No space left on device");
        resize(inode.cached, block + 1);
      }
      inode.cached.set(block, bytes);
      inode.dirty.set(block);
      bytesWritten += BLOCK;
    }

    private int firstBlock(long offset, long length) {
      if (offset % BLOCK != 0 || length % BLOCK != 0)
        throw new AssertionError("not whole blocks: " + length + " bytes at " + offset);
      return (int) (offset / BLOCK);
    }

    @Override
    public void truncate(long size) throws IOException {
      owner.operation();
      resize(inode.cached, Math.min(inode.cached.size(), firstBlock(size, 0)));
      inode.dirty.clear(inode.cached.size(), Integer.MAX_VALUE);
    }

    @Override
    public void sync() throws IOException {
      owner.operation();
      syncCount++;
      if (failNextSync) {
        failNextSync = false;
        // A kill in the instant before the journal can react is a fault that it can only detect.
        operationsLeft = -1;
        inode.dirty.clear();
        throw new IOException("Input/output error");
      }
      if (ignoreSyncs) return;
      resize(inode.durable, inode.cached.size());
      inode.dirty.stream().forEach(block -> inode.durable.set(block, inode.cached.get(block)));
      inode.dirty.clear();
    }

    @Override
    public void close() {}
  }
}
