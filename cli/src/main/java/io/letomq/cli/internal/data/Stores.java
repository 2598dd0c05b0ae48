package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.Variables;
import io.letomq.cli.internal.config.YamlWriter;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreReader;
import io.letomq.migrations.copy.MigrationMarks;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Opens stores for the data commands. */
final class Stores {
  /** A tool would otherwise wait without a word. */
  private static final StoreListener EXPLAINS_WAITING =
      new StoreListener() {
        @Override
        public void reachable(boolean reachable) {
          if (!reachable) System.err.println("The store cannot be reached. Waiting for it.");
        }

        @Override
        public void full(boolean full) {
          if (full)
            System.err.println("The store's disk is nearly full. If this stalls, make room on it.");
        }
      };

  private Stores() {}

  static StorageManager open(Configuration configuration, Purpose purpose) {
    if (configuration.storeProvider().type().equals("none")) {
      throw CommandException.usage(
          "This instance has no store: its store.type is none. Set it to journal or jdbc.");
    }
    try {
      return configuration.openStore(purpose, EXPLAINS_WAITING);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw CommandException.failed("Interrupted while opening the store.").causedBy(interrupted);
    }
  }

  /** What a command shows of a retired store is out of date. */
  static void noteIfRetired(StoreReader store) {
    new MigrationMarks(store)
        .successor()
        .ifPresent(successor -> System.err.println(Logging.oneLine(successor.notice())));
  }

  static boolean isJournal(Configuration configuration) {
    return configuration.storeProvider().type().equals("journal");
  }

  /** The lines of broker.yaml that choose the store with these keys. */
  static String yaml(Map<String, String> keys) {
    Map<String, String> escaped = new LinkedHashMap<>(keys);
    escaped.replaceAll((key, value) -> Variables.escape(value));
    return YamlWriter.write(Map.of("store", escaped));
  }

  static Map<String, String> journalKeys(Path folder) {
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put("type", "journal");
    keys.put("directory", folder.toAbsolutePath().normalize().toString());
    return keys;
  }

  static boolean isStandardStream(Path file) {
    return file.toString().equals("-");
  }
}
