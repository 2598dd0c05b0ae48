package io.letomq.journal;

import static io.letomq.core.store.StoreContext.Purpose.READ;
import static io.letomq.core.store.StoreContext.Purpose.SERVE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Body;
import io.letomq.core.message.LargeBody;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.IdentityFile;
import io.letomq.journal.internal.disk.LocalDisk;
import io.letomq.journal.internal.disk.SmallFile;
import io.letomq.testkit.simulation.Seeds;
import io.letomq.testkit.store.Samples;
import io.letomq.testkit.store.StoreContents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged files: what a start, a read, the check and the salvage make of them. */
class DamageTest {
  private static final long QUEUE = 1;
  private static final long FIRST_ID = 100;
  private static final long LAST_ID = 299;

  @TempDir Path scratch;
  private JournalFolder journal;
  private JournalFolder salvaged;

  @BeforeEach
  void fillSeveralSegments() throws IOException {
    journal = new JournalFolder(scratch.resolve("journal"));
    salvaged = new JournalFolder(scratch.resolve("salvaged"));
    try (StorageManager store = journal.open(SERVE)) {
      store
          .commit(
              List.of(
                  Samples.address(Samples.ADDRESS),
                  Samples.queue(QUEUE, "new-orders"),
                  new Change.RaiseMark(1000)))
          .join();
      for (long id = FIRST_ID; id <= LAST_ID; id += 5)
        store.commit(LongStream.range(id, id + 5).mapToObj(DamageTest::order).toList()).join();
    }
    journal.deleteSummaries();
    assertThat(journal.files(".segment")).hasSizeGreaterThan(4);
  }

  private static Change order(long id) {
    return Samples.enqueue(
        Samples.message(id, Samples.header(), new Body.Text("order " + id + ".".repeat(1400))),
        Samples.slot(QUEUE, id));
  }

  @Test
  void anIntactJournalPassesTheCheckAndIsSalvagedWhole() {
    assertThat(journal.check()).isEmpty();
    assertThat(salvage()).isEqualTo(new JournalTools.Salvaged(200, List.of()));
    salvaged.contents().assertEqualTo(journal.contents());
  }

  @ParameterizedTest
  @ValueSource(longs = {FIRST_ID, 202, LAST_ID})
  void aFlippedBitStopsTheStartAndCostsTheSalvageOnlyThatMessage(long id) throws IOException {
    Path segment = journal.flipBitIn("order " + id);
    Map<Path, ByteBuffer> before = journal.snapshot();

    assertRefused(segment + " at offset ");
    assertThat(salvage().losses()).singleElement().asString().contains(segment.toString());
    assertThat(journal.snapshot()).isEqualTo(before);
    assertSalvagedAllBut(id);
  }

  @Test
  void noFlippedBitChangesWhatIsRead() throws IOException {
    StoreContents intact = journal.contents();
    journal.summarise();
    List<Path> files = new ArrayList<>(journal.files(".segment"));
    files.addAll(journal.files(".summary"));
    Random random = Seeds.random(1);
    int refusals = 0;
    for (int round = 0; round < 150; round++) {
      Path file = files.get(random.nextInt(files.size()));
      int offset = random.nextInt((int) Files.size(file));
      if (random.nextBoolean()) offset = (offset & -Disk.BLOCK_BYTES) + random.nextInt(80);
      JournalFolder.flipBit(file, offset);
      try {
        journal.contents().assertEqualTo(intact);
      } catch (StoreException | CompletionException refusal) {
        assertThat(refusal).hasMessageContaining(file + " at offset ");
        assertThat(journal.check()).singleElement().asString().contains(file.toString());
        refusals++;
      }
      JournalFolder.flipBit(file, offset);
    }
    assertThat(refusals).isPositive();
  }

  @Test
  void damageBehindASummaryStopsTheStoreWhenReadAndTheSalvageNamesTheMessage() throws IOException {
    journal.summarise();
    Path segment = journal.flipBitIn("order 150");

    try (StorageManager store = journal.open(SERVE)) {
      assertThatThrownBy(() -> StoreContents.of(store))
          .hasMessageContaining(segment + " at offset ");
      assertThat(store.commit(List.of(order(300)))).isCompletedExceptionally();
    }
    assertThat(journal.check()).singleElement().asString().contains(segment.toString());
    assertThat(salvage().losses())
        .singleElement()
        .asString()
        .contains("position 150 of the queue 'new-orders'");
    assertSalvagedAllBut(150);
  }

  @Test
  void aLostSectorCostsOnlyTheMessagesThatItHeld() throws IOException {
    Path segment = journal.files(".segment").get(0);
    byte[] bytes = Files.readAllBytes(segment);
    Arrays.fill(bytes, Disk.BLOCK_BYTES, Disk.BLOCK_BYTES + 512, (byte) 0);
    Files.write(segment, bytes);

    assertRefused(segment + " at offset 4096: a group's header is unreadable");
    salvage();
    assertSalvagedAllBut(FIRST_ID);
  }

  @ParameterizedTest
  @CsvSource({
    "0, the file is missing",
    "2, at offset",
    "-1, the segment after this one is missing"
  })
  void aMissingSegmentIsNoticed(int number, String complaint) throws IOException {
    journal.summarise();
    List<Path> segments = journal.files(".segment");
    Files.delete(segments.get(Math.floorMod(number, segments.size())));
    assertRefused(complaint);
    assertThat(salvage().messagesKept()).isBetween(150L, 200L);
  }

  @Test
  void aLostNewestSegmentIsNoticedBeforeAnySummaryIsWritten() throws IOException {
    int before = journal.files(".segment").size();
    try (StorageManager store = journal.open(SERVE)) {
      for (long id = LAST_ID + 1; journal.files(".segment").size() == before; id++)
        store.commit(List.of(order(id))).join();
    }
    List<Path> segments = journal.files(".segment");
    Files.delete(segments.get(segments.size() - 1));
    assertRefused("the segment after this one is missing");
  }

  @Test
  void aSegmentThatWasCutShortIsNoticed() throws IOException {
    journal.summarise();
    Path segment = journal.files(".segment").get(1);
    Files.write(segment, Arrays.copyOf(Files.readAllBytes(segment), 30_001));
    assertRefused(segment + " at offset ");
  }

  @Test
  void theMessagesOfAQueueWhoseDefinitionIsLostGetANewOne() throws IOException {
    journal.flipBitIn("new-orders");
    assertThat(salvage().losses()).anyMatch(loss -> loss.contains("'salvaged-1'"));
    StoreContents contents = salvaged.contents();
    assertThat(contents.addresses()).extracting(AddressDefinition::name).contains("salvaged-1");
    assertThat(contents.entries()).hasSize(200);
  }

  @Test
  void aMessageThatLostAChunkIsLeftOutAndNamed() throws IOException {
    var body = new LargeBody(300, 11);
    try (StorageManager store = journal.open(SERVE)) {
      store
          .commit(
              List.of(
                  new Change.PutChunk(body.id(), 0, "large piece".getBytes(UTF_8)),
                  Samples.enqueue(Samples.large(301, body), Samples.slot(QUEUE, 301))))
          .join();
    }
    journal.flipBitIn("large piece");
    assertThat(salvage().losses())
        .anyMatch(loss -> loss.contains("position 301") && loss.contains("large body"));
    assertSalvagedAllBut(301);
  }

  @Test
  void aDamagedIdentityStopsTheStartButNotTheSalvage() throws IOException {
    JournalFolder.flipBit(journal.path().resolve(IdentityFile.FILE_NAME), 10);
    assertRefused("identity at offset 0");
    assertThat(salvage().messagesKept()).isEqualTo(200);
  }

  @Test
  void aNewerVersionIsRefusedUntouched() throws IOException {
    try (Disk disk = LocalDisk.open(journal.context(SERVE));
        Disk.File file = disk.create(IdentityFile.FILE_NAME)) {
      SmallFile.write(file, new BinaryWriter(8).number(IdentityFile.VERSION + 1).toByteArray());
    }
    Map<Path, ByteBuffer> before = journal.snapshot();
    assertThatThrownBy(() -> journal.open(SERVE))
        .hasMessageContainingAll("at version 2", "supports up to 1");
    assertThatThrownBy(this::salvage).hasMessageContaining("at version 2");
    assertThat(journal.snapshot()).isEqualTo(before);
  }

  @Test
  void aSalvageNeverWritesIntoAFolderThatHoldsSomething() {
    assertThatThrownBy(() -> JournalTools.salvage(journal.context(READ), scratch))
        .hasMessageContaining("is not an empty folder");
  }

  private void assertRefused(String complaint) {
    assertThatThrownBy(() -> journal.open(SERVE))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll(complaint, "Nothing was deleted", "leto data salvage");
    assertThat(journal.check()).singleElement().asString().contains(complaint);
  }

  private JournalTools.Salvaged salvage() {
    return JournalTools.salvage(journal.context(READ), salvaged.path());
  }

  private void assertSalvagedAllBut(long lostId) {
    assertThat(salvaged.check()).isEmpty();
    assertThat(salvaged.contents().entries())
        .extracting(entry -> entry.message().id())
        .isEqualTo(
            LongStream.rangeClosed(FIRST_ID, LAST_ID).filter(id -> id != lostId).boxed().toList());
  }
}
