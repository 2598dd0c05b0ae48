package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.migrations.copy.Archive;
import io.letomq.migrations.copy.Copier;
import io.letomq.migrations.copy.Exporter;
import io.letomq.migrations.copy.MigrationMarks;
import io.letomq.migrations.copy.Progress;
import io.letomq.migrations.copy.StoreScan;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.store.RandomHistory;
import io.letomq.testkit.store.StoreContents;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Moves generated stores between the real stores, which only this module sees together. */
class StorePairsTest {
  enum Kind {
    JOURNAL,
    H2,
    POSTGRES
  }

  private static TestDatabase database;

  @TempDir Path folder;
  private final Copier copier = new Copier(Progress.UNWATCHED);

  @BeforeAll
  static void makeDatabase() throws SQLException {
    database = TestPostgres.newDatabase();
  }

  /** {@code -Dleto.seeds=N} tries that many stores of each kind. */
  static Stream<Object[]> sources() {
    return IntStream.range(0, Integer.getInteger("leto.seeds", 1) * Kind.values().length)
        .mapToObj(seed -> new Object[] {Kind.values()[seed % Kind.values().length], seed});
  }

  @ParameterizedTest(name = "from {0}, seed {1}")
  @MethodSource("sources")
  void aGeneratedStoreArrivesEqualInEveryKindOfStoreDirectlyAndByArchive(Kind from, long seed)
      throws IOException {
    Configuration source = generated(from, seed);
    StoreContents original = contents(source);
    assertThat(original.entries()).isNotEmpty();
    Path file = folder.resolve("archive");
    List<Configuration> copies = new ArrayList<>();
    try (StorageManager store = Stores.open(source, Purpose.READ)) {
      Exporter.of(store.snapshot().join(), Progress.UNWATCHED).toFile(file);
    }
    for (Kind to : Kind.values()) {
      Configuration direct = fresh(to);
      migrate(source, direct);
      try (StorageManager store = Stores.open(source, Purpose.UPDATE)) {
        assertThat(new StoreScan(store).marks().successor()).isPresent();
        store.commit(MigrationMarks.inService()).join();
      }
      Configuration imported = fresh(to);
      copier.load(
          new Archive(file, MessageFormats.installed()),
          () -> Stores.open(imported, Purpose.WRITE));
      copies.addAll(List.of(direct, imported));
    }
    copies.forEach(copy -> contents(copy).assertEqualTo(original));
    contents(source).assertEqualTo(original);
  }

  @ParameterizedTest
  @EnumSource
  void anUnfinishedCopyOfAnotherStoreIsReplacedWithoutReusingAnId(Kind kind) {
    Configuration target = fresh(kind);
    Configuration earlier = generated(Kind.JOURNAL, 10);
    AtomicInteger openings = new AtomicInteger();
    try (StorageManager store = Stores.open(earlier, Purpose.READ)) {
      Copier.TargetOpener killedBeforeVerifying =
          () -> {
            if (openings.incrementAndGet() > 1) throw new IllegalStateException("killed");
            return Stores.open(target, Purpose.WRITE);
          };
      assertThatThrownBy(() -> copier.migrate(store, killedBeforeVerifying, "it"))
          .hasMessage("killed");
    }
    Configuration source = generated(Kind.JOURNAL, 11);
    migrate(source, target);
    contents(target).assertRenumbered(contents(source), contents(earlier).mark());
  }

  private void migrate(Configuration source, Configuration target) {
    try (StorageManager store = Stores.open(source, Purpose.UPDATE)) {
      copier.migrate(store, () -> Stores.open(target, Purpose.WRITE), "the target");
    }
  }

  private Configuration generated(Kind kind, long seed) {
    Configuration configuration = fresh(kind);
    RandomHistory history = new RandomHistory(seed);
    try (StorageManager store = Stores.open(configuration, Purpose.WRITE)) {
      store.recover();
      Stream.generate(history::nextCommit)
          .limit(120)
          .map(store::commit)
          .toList()
          .forEach(CompletableFuture::join);
    }
    return configuration;
  }

  private static StoreContents contents(Configuration configuration) {
    try (StorageManager store = Stores.open(configuration, Purpose.READ)) {
      return StoreContents.of(store);
    }
  }

  private Configuration fresh(Kind kind) {
    String name = "s" + UUID.randomUUID().toString().substring(0, 8);
    Map<String, String> keys =
        switch (kind) {
          case JOURNAL -> Map.of("directory", name, "journal-file-size", "256KiB");
          case H2 -> Map.of("type", "jdbc", "url", "jdbc:h2:file:" + folder.resolve(name));
          case POSTGRES ->
              Map.of(
                  "type",
                  "jdbc",
                  "url",
                  database.url(),
                  "user",
                  database.user(),
                  "password",
                  database.password(),
                  "schema",
                  name);
        };
    return Configuration.read("test", Stores.yaml(keys).getBytes(UTF_8), folder, Map.of());
  }
}
