package io.letomq.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.cli.internal.instance.Instance;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Commands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes this version's set of stores, as a step of its release. It runs only when named. */
class WriteReleasedStores {
  @Test
  void write(@TempDir Path scratch) throws Exception {
    String version = Commands.run(BrokerProcess.LAUNCHER, "--version").strip().replace("Leto ", "");
    ReleasedStores set = new ReleasedStores(version);
    assertThat(set.folder()).as("a released set, which is never written again").doesNotExist();
    Files.createDirectories(set.folder());
    Files.write(set.scripts(), ReleasedStores.presentScripts());

    List<Change> outbox;
    try (BrokerProcess broker = filled(Store.POSTGRES)) {
      EveryState.leaveOutboxRow(broker.database());
      set.save(Store.POSTGRES, broker);
      Path archive = scratch.resolve("archive");
      assertThat(broker.leto("data", "export", archive).exit()).isZero();
      set.saveArchive(Files.readAllBytes(archive));
      outbox = outboxOf(broker);
    }
    for (Store kind : List.of(Store.JOURNAL, Store.H2)) {
      try (BrokerProcess broker = filled(kind)) {
        // These stores get outbox rows only from a migration, which puts them in like this.
        try (StorageManager store =
            new Instance(broker.instance())
                .configuration()
                .openStore(Purpose.WRITE, new StoreListener() {})) {
          store.recover();
          store.commit(outbox).join();
        }
        set.save(kind, broker);
      }
    }
  }

  private static BrokerProcess filled(Store kind) throws Exception {
    Setup setup = BrokerProcess.on(kind);
    // Small files, so that some are sealed and have summaries.
    if (kind == Store.JOURNAL) setup.storeKeys("journal-file-size: 512KiB");
    BrokerProcess broker = setup.create();
    new EveryState(broker).leave();
    return broker;
  }

  private static List<Change> outboxOf(BrokerProcess broker) throws Exception {
    try (StorageManager store =
        new Instance(broker.instance())
            .configuration()
            .openStore(Purpose.READ, new StoreListener() {})) {
      store.recover();
      return store.readRecords(StoredRecord.OUTBOX_SPACE, "", 100).join().stream()
          .<Change>map(Change.PutRecord::new)
          .toList();
    }
  }
}
