package io.letomq.journal;

import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreProvider;
import io.letomq.journal.internal.Journal;
import io.letomq.journal.internal.disk.JournalSettings;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.journal.internal.disk.LocalDisk;
import io.letomq.journal.internal.threads.ThreadWorkers;
import java.security.SecureRandom;
import java.util.List;
import java.util.random.RandomGenerator;

/** The store of type {@code journal}. */
public final class JournalProvider implements StoreProvider {
  @Override
  public String type() {
    return "journal";
  }

  @Override
  public List<Setting<?>> settings() {
    return Catalogue.of(JournalSettings.class);
  }

  @Override
  public StorageManager open(StoreContext context) {
    return openJournal(context);
  }

  static Journal openJournal(StoreContext context) {
    // Only a new journal needs it, and making one takes a while.
    RandomGenerator ids = () -> new SecureRandom().nextLong();
    return Journal.open(
        LocalDisk.open(context), new ThreadWorkers(), JournalSizes.of(context), context, ids);
  }
}
