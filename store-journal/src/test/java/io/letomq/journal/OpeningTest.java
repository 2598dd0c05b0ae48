package io.letomq.journal;

import static io.letomq.core.store.StoreContext.Purpose.READ;
import static io.letomq.core.store.StoreContext.Purpose.SERVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.internal.disk.JournalSettings;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.IndexUpdate;
import io.letomq.testkit.store.RandomHistory;
import io.letomq.testkit.store.Samples;
import io.letomq.testkit.store.StoreContents;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Taking a real folder: the lock, the purposes, the settings, and a deep journal in a small heap.
 */
class OpeningTest {
  @TempDir Path scratch;

  @Test
  void aRefusalInThisProcessDoesNotLetAnotherOneIn() throws Exception {
    var journal = new JournalFolder(scratch);
    try (StorageManager first = journal.open(SERVE)) {
      for (StoreContext.Purpose purpose : StoreContext.Purpose.values()) {
        assertThatThrownBy(() -> journal.open(purpose)).hasMessageContaining("is in use");
      }
      Process second = launch(Holder.class);
      assertThat(firstLine(second)).isEqualTo("IN_USE");
      second.destroyForcibly();
    }
  }

  @Test
  void aKilledProcessLeavesTheJournalFreeAtOnce() throws Exception {
    var journal = new JournalFolder(scratch);
    Process holder = launch(Holder.class);
    try {
      assertThat(firstLine(holder)).isEqualTo("open");
      assertThatThrownBy(() -> journal.open(READ)).hasMessageContaining("is in use");
    } finally {
      holder.destroyForcibly().waitFor();
    }
    journal.open(SERVE).close();
  }

  @Test
  void readingChangesAndCreatesNothing() throws IOException {
    var journal = new JournalFolder(scratch.resolve("journal"));
    assertThatThrownBy(journal::contents).hasMessageContaining("There is no journal");
    assertThat(scratch).isEmptyDirectory();

    var history = new RandomHistory(1);
    try (StorageManager store = journal.open(SERVE)) {
      for (int i = 0; i < 50; i++) store.commit(history.nextCommit()).join();
    }
    Map<Path, ByteBuffer> before = journal.snapshot();
    assertThat(journal.contents().entries()).isNotEmpty();
    try (StorageManager store = journal.open(READ)) {
      assertThat(store.commit(history.nextCommit())).isCompletedExceptionally();
    }
    assertThat(journal.snapshot()).isEqualTo(before);
  }

  @Test
  void theTypeAndTheFileSizeMayChangeBetweenStarts() {
    var history = new RandomHistory(2);
    var model = new io.letomq.core.memory.MemoryState();
    for (String choice : List.of("asyncio 2MB", "NIO 1000000", "ASYNCIO 4m", "nio 2MiB")) {
      Settings settings =
          Settings.NONE
              .with(JournalSettings.TYPE, choice.split(" ")[0])
              .with(JournalSettings.FILE_SIZE, choice.split(" ")[1]);
      try (StorageManager store =
              new JournalProvider().open(StoreContext.of(SERVE, settings, scratch));
          StorageManager expected =
              new io.letomq.core.memory.MemoryStore(model, new StoreListener() {})) {
        StoreContents.of(store).assertEqualTo(StoreContents.of(expected));
        history.restarted();
        for (int i = 0; i < 150; i++) {
          List<Change> commit = history.nextCommit();
          expected.commit(commit);
          store.commit(commit).join();
        }
      }
    }
    assertThat(scratch.resolve("data/journal/identity")).exists();
  }

  @Test
  void aWrongSettingIsRefusedWithItsRemedy() throws IOException {
    assertThatThrownBy(() -> JournalSettings.FILE_SIZE.parse("1KiB"))
        .hasMessageContaining("from 64KiB to 1GiB");
    var underAFile =
        new JournalFolder(Files.createFile(scratch.resolve("file")).resolve("journal"));
    assertThatThrownBy(() -> underAFile.open(SERVE)).hasMessageContaining("set store.directory");
  }

  @Test
  void theIndexOfThreeMillionEntriesInTenThousandQueuesFitsASmallHeap() throws Exception {
    Process filler = launch(IndexFiller.class);
    assertThat(firstLine(filler)).isEqualTo("3000000");
  }

  private Process launch(Class<?> main) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-Xmx96m",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName(),
            scratch.toString())
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  private static String firstLine(Process process) throws IOException {
    BufferedReader output = process.inputReader();
    return output.readLine();
  }

  /** Holds the journal until its input ends. */
  static final class Holder {
    public static void main(String[] arguments) throws IOException {
      try (StorageManager store = new JournalFolder(Path.of(arguments[0])).open(SERVE)) {
        System.out.println("open");
        System.in.read();
      } catch (StoreException refusal) {
        System.out.println(refusal.problem());
      }
    }
  }

  /** A third of the entries is scheduled, at scattered times; a third is spread over the queues. */
  static final class IndexFiller {
    public static void main(String[] arguments) {
      var index = new Index();
      index.segments().add(0);
      var random = new Random(1);
      for (long id = 1; id <= 3_000_000; id++) {
        Slot slot =
            id % 3 == 0
                ? Samples.slot(1, id)
                : id % 3 == 1
                    ? Samples.slot(2 + id % 10_000, id)
                    : new Slot(
                        1,
                        Slot.SCHEDULED_LANE,
                        1_800_000_000_000L + random.nextInt(86_400_000),
                        id);
        int size = 1000 + random.nextInt(100);
        index
            .entries()
            .add(
                new IndexUpdate.Enqueued(
                    size, 0, IndexUpdate.NO_LARGE_BODY, List.of(new Placement(slot, 0, false))),
                id * 1200,
                size + 80);
      }
      System.out.println(index.entries().census().values().stream().mapToLong(Depth::count).sum());
    }
  }
}
