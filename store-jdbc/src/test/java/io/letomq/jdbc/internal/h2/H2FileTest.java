package io.letomq.jdbc.internal.h2;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.write.BranchRows;
import io.letomq.jdbc.internal.write.CommitGroup;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectDataSource;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.Writes;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.sql.TestNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.h2.mvstore.DataUtils;
import org.h2.store.fs.FileBaseDefault;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A copy of the open file is what a kill would leave. Any other release of H2 must pass these. */
class H2FileTest {
  private static final int HEADER_BYTES = 8192;

  private final Random random = new Random(1);
  @TempDir Path instance;
  private H2Dialect dialect;
  private Connection connection;
  private long commits;

  @BeforeEach
  void open() throws SQLException {
    // Freed space is used again at once, as it is after two seconds in a broker.
    dialect = dialect("store;RETENTION_TIME=0");
    connection = dialect.connect();
    dialect.schema().migrate(new DialectDataSource(dialect), Scripts.H2.latest());
  }

  @AfterEach
  void close() throws SQLException {
    connection.close();
  }

  @Test
  void everyCommitIsFoundAfterAKillWhileSpaceIsReused() throws Exception {
    for (int i = 0; i < 200; i++) {
      commit(random.nextInt(20), 1, random.nextInt(20_000));
      assertThat(lastCommit(copy())).isEqualTo(commits);
    }
  }

  @Test
  void aKillBeforeTheHeaderIsWrittenLeavesAFileThatOpensAgainAndAgain() throws Exception {
    for (int i = 0; i < 120; i++) {
      ByteBuffer oldHeader = ByteBuffer.allocate(HEADER_BYTES);
      oldHeader.put(Files.readAllBytes(dialect.path()), 0, HEADER_BYTES).flip();
      commit(random.nextInt(20), 1, random.nextInt(20_000));
      H2Dialect copy = copy();
      try (FileChannel file = FileChannel.open(copy.path(), WRITE)) {
        file.write(oldHeader, 0);
      }
      long found = lastCommit(copy);
      assertThat(found).isBetween(commits - 1, commits);
      assertThat(lastCommit(copy)).isEqualTo(found);
    }
  }

  @Test
  void aChunksLastBlockAndTheHeaderWaitForWhatCameBefore() throws Exception {
    List<String> calls = new ArrayList<>();
    FileChannel disk =
        new FileBaseDefault() {
          @Override
          public synchronized int write(ByteBuffer bytes, long position) {
            int length = bytes.remaining();
            calls.add(length + " at " + position);
            bytes.position(bytes.limit());
            return length;
          }

          @Override
          public void force(boolean metaData) {
            calls.add("sync");
          }

          @Override
          protected void implTruncate(long size) {
            calls.add("cut at " + size);
          }

          @Override
          public long size() {
            return 0;
          }
        };
    try (FileChannel file = new H2OrderedPath.Channel(disk)) {
      DataUtils.writeFully(file, 8192, ByteBuffer.allocate(3 * 4096));
      DataUtils.writeFully(file, 0, ByteBuffer.allocate(HEADER_BYTES));
      file.truncate(20480);
    }
    assertThat(calls)
        .containsExactly(
            "8192 at 8192", "sync", "4096 at 16384", "sync", "8192 at 0", "sync", "cut at 20480");
    assertThat(connection.getMetaData().getURL()).contains(H2OrderedPath.nameOf(instance));
  }

  @Test
  void groupsThatOutgrowTheWriteBufferAreFoundToo() throws Exception {
    for (int chunks = 12; chunks <= 22; chunks += 2) {
      commit(0, chunks, 1 << 20);
      assertThat(lastCommit(copy())).isEqualTo(commits);
    }
  }

  @Test
  void theFileGrowsAndShrinksWithABacklogOfSmallCommits() throws Exception {
    int count = 4000;
    for (int i = 0; i < count; i++) commit(i, 1, 1024);
    assertThat(Files.size(dialect.path())).isLessThan(4L * count * 1024);
    assertThat(lastCommit(copy())).isEqualTo(commits);

    try (Statement statement = connection.createStatement()) {
      statement.execute("delete from leto.store_chunks");
    }
    for (int i = 0; i < 500; i++) commit(0, 0, 0);
    assertThat(Files.size(dialect.path())).isLessThan(count * 1024 / 2);
  }

  @Test
  void aUrlCannotBringTheBackgroundWriterBack() {
    assertThatThrownBy(() -> dialect("other;write_delay=500").connect())
        .hasMessageContaining("WRITE_DELAY");
  }

  @Test
  void aQueryThatFailsDuringAWriteSavesNoPartOfIt() throws Exception {
    commit(1, 1, 100);
    Connection reader = dialect.connect();
    reader.setAutoCommit(false);
    assertThatThrownBy(() -> TestNode.rows(reader, "select 1 / n from leto.store_commits"))
        .hasMessageContaining("Division by zero");
    Thread closer = new Thread(() -> Jdbc.discard(reader));
    Path file = dialect.path();
    byte[] before = Files.readAllBytes(file);
    AtomicReference<byte[]> meanwhile = new AtomicReference<>();
    List<Writes.Run> reachedAfterTheInserts =
        new AbstractList<>() {
          @Override
          public Writes.Run get(int index) {
            throw new IndexOutOfBoundsException(index);
          }

          @Override
          public int size() {
            closer.start();
            TestNode.until(() -> !closer.isAlive() || closer.getState() == Thread.State.WAITING);
            meanwhile.set(assertDoesNotThrow(() -> Files.readAllBytes(file)));
            return 0;
          }
        };
    CommitGroup group =
        new CommitGroup(new LeaseTerm(0, 0, 0, false, false, false), new BranchRows());
    group.apply(List.of(new Change.PutChunk(2, 0, new byte[100])));
    Writes writes =
        new Writes(
            List.of(), group.writes().inserts(), List.of(), reachedAfterTheInserts, List.of());
    dialect.write(connection, new Fence(0, 0, ++commits, null), writes, false);
    closer.join();

    assertThat(Arrays.mismatch(meanwhile.get(), before)).as("the first byte changed").isEqualTo(-1);
    assertThat(lastCommit(copy())).isEqualTo(commits);
  }

  @Test
  void anotherReleaseOfH2IsRefusedWithTheCauseAndTheRemedy() {
    for (String release : List.of("2.5.250", "2.5.252")) {
      assertThatThrownBy(() -> H2File.requireSafeRelease(release))
          .hasMessageContainingAll(release, "loses synced commits", "h2:2.4.240");
    }
    for (String release : List.of("2.3.232", "2.6.260")) {
      assertThatThrownBy(() -> H2File.requireSafeRelease(release))
          .hasMessageContainingAll(release, "not known to keep", "h2:2.4.240");
    }
  }

  private void commit(long bodyId, int chunks, int chunkBytes) throws SQLException {
    CommitGroup group =
        new CommitGroup(new LeaseTerm(0, 0, 0, false, false, false), new BranchRows());
    for (int index = 0; index < chunks; index++)
      group.apply(List.of(new Change.PutChunk(bodyId, index, new byte[chunkBytes])));
    assertThat(dialect.write(connection, new Fence(0, 0, ++commits, null), group.writes(), false))
        .isEqualTo(Dialect.Outcome.DURABLE);
  }

  private H2Dialect copy() throws IOException {
    H2Dialect copy = dialect("copy");
    Files.copy(dialect.path(), copy.path(), StandardCopyOption.REPLACE_EXISTING);
    return copy;
  }

  private static long lastCommit(H2Dialect store) throws SQLException {
    try (Connection reader = store.connect();
        Statement statement = reader.createStatement();
        ResultSet row = statement.executeQuery("select max(n) from leto.store_commits")) {
      row.next();
      return row.getLong(1);
    }
  }

  private H2Dialect dialect(String name) {
    return new H2Dialect(H2Dialect.URL_PREFIX + name, Settings.NONE, instance, true);
  }
}
