package io.letomq.migrations.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.StorageManager;
import io.letomq.testkit.store.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveTest {
  @TempDir Path folder;

  private final TestStore small =
      new TestStore()
          .with(
              new Change.RaiseMark(9),
              Samples.address(Samples.ADDRESS),
              Samples.queue(1, "q"),
              new Change.PutChunk(2, 0, new byte[] {7}),
              Samples.enqueue(Samples.large(3, new LargeBody(2, 1)), Samples.slot(1, 3)),
              new Change.Prepare(
                  new PreparedBranch(
                      new BranchId(1, "aa", ""),
                      5,
                      List.of(Samples.message(4)),
                      List.of(Samples.slot(1, 3)))),
              new Change.PutRecord(Samples.record("s", "k", "v")));

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void aStoreComesBackFromItsArchive(long seed) throws IOException {
    TestStore source = TestStore.generated(seed, 200);
    TestStore target = new TestStore();
    load(export(source), target);
    target.contents().assertEqualTo(source.contents());
  }

  @Test
  void anArchiveOfVersionOneStaysReadable() throws IOException {
    TestStore target = new TestStore();
    load(
        Base64.getMimeDecoder()
            .decode(
                """
        TGV0byBhcmNoaXZlCgAAAAEAAAAC/////QEJmnE0aQAAABv////kAgZvcmRlcnMBB0FOWUNBU1QJ
        T05fREVNQU5ENQkb5AAAACD////fAwEBcQZvcmRlcnMHQU5ZQ0FTVAAJT05fREVNQU5EAAAqi1VO
        AAAABf////oFAgABB/9flNMAAAA1////ygQDg9CV/7wxBGxldG8Gb3JkZXJzAQABBAAAAAAAAAEC
        AQ0AAAAAAAABAW4GAwABAQEEAAMA5IIJLgAAAEP///+8BwUxOmFhOgUBBITQlf+8MQRsZXRvBm9y
        ZGVycwEAAQQAAAAAAAAAFgAAAAAAAAEBbgYEAAJtZXNzYWdlIDQBAQQAAym0AooAAAAH////+AYB
        cwFrAXbxAP/zAAAAAP/////xAP/z
        """),
        target);
    target.contents().assertEqualTo(small.contents());
  }

  @Test
  void aCutOrAFlippedBitAnywhereIsRefusedByNameBeforeTheTargetIsOpened() throws IOException {
    byte[] whole = export(small);
    for (int offset = 0; offset < whole.length; offset++) {
      assertRefused(
          Arrays.copyOf(whole, offset),
          offset < Archive.SIGNATURE.length() ? "not a Leto archive" : "cut short");
      byte[] flipped = whole.clone();
      flipped[offset] ^= (byte) (1 << (offset % Byte.SIZE));
      assertRefused(flipped, "archive");
    }
    assertRefused(Arrays.copyOf(whole, whole.length + 1), "goes on after its end");
  }

  @Test
  void aNewerVersionIsRefused() throws IOException {
    byte[] newer = export(small);
    ByteBuffer.wrap(newer).putInt(Archive.SIGNATURE.length(), Archive.VERSION + 1);
    assertRefused(newer, "the release that wrote it");
  }

  @Test
  void aFailedExportLeavesNoFile() {
    small.with(Samples.enqueue(Samples.large(6, new LargeBody(5, 1)), Samples.slot(1, 6)));
    assertThatThrownBy(() -> export(small)).hasMessageContaining("large body");
    assertThat(folder).isEmptyDirectory();
  }

  private void assertRefused(byte[] bytes, String cause) {
    Copier.TargetOpener untouched =
        () -> {
          throw new AssertionError("the target was opened");
        };
    assertThatThrownBy(() -> load(bytes, untouched))
        .isInstanceOf(CopyException.class)
        .hasMessageContaining("given.archive")
        .hasMessageContaining(cause);
  }

  private byte[] export(TestStore source) throws IOException {
    try (StorageManager store = source.open()) {
      Exporter.of(store.snapshot().join(), Progress.UNWATCHED).toFile(folder.resolve("written"));
    }
    return Files.readAllBytes(folder.resolve("written"));
  }

  private void load(byte[] bytes, Copier.TargetOpener target) throws IOException {
    Path file = Files.write(folder.resolve("given.archive"), bytes);
    new Copier(Progress.UNWATCHED).load(new Archive(file, MessageFormats.installed()), target);
  }
}
