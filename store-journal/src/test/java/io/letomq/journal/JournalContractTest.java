package io.letomq.journal;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.journal.internal.Journal;
import io.letomq.journal.internal.disk.JournalSettings;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.journal.internal.disk.LocalDisk;
import io.letomq.journal.internal.threads.ThreadWorkers;
import io.letomq.testkit.store.StorageContract;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract on real files, which are so small that most tests change segments and reclaim some.
 */
class JournalContractTest extends StorageContract {
  @TempDir Path instance;

  @Override
  protected StorageManager open() {
    Settings settings = Settings.NONE.with(JournalSettings.FILE_SIZE, "64KiB");
    StoreContext context = StoreContext.of(StoreContext.Purpose.SERVE, settings, instance);
    var smallReserve = new JournalSizes(64 * 1024, 0, -1, -1);
    return Journal.open(
        LocalDisk.open(context), new ThreadWorkers(), smallReserve, context, new Random());
  }
}
