package io.letomq.console;

import io.letomq.core.management.Management;
import io.letomq.core.security.User;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Exports and migrations of the running broker's store, one at a time. They ask the {@link
 * Management} for the permission, and fail with {@code BrokerException}. No method blocks.
 */
public interface StoreTransfers {
  /** Gives an export's id, under which its progress and any failure show. */
  String ID_HEADER = "leto-transfer";

  /** What a transfer does. */
  enum Kind {
    EXPORT,
    MIGRATION,
    DRY_RUN
  }

  /** Whether it has ended, and how. */
  enum State {
    RUNNING,
    DONE,
    FAILED,
    CANCELLED
  }

  /**
   * One transfer, as it is now.
   *
   * @param target of a migration, without any secret
   * @param done the messages that this stage has passed
   * @param total those that it will pass, or -1
   * @param report what it has found or done, as lines for people
   * @param problem why it failed, or empty
   */
  record TransferView(
      long id,
      Kind kind,
      String target,
      State state,
      String stage,
      long done,
      long total,
      List<String> report,
      String problem) {}

  /**
   * Asks for a migration.
   *
   * @param to a JDBC URL, or a folder for a journal
   * @param keepConfig leaves broker.yaml as it is
   */
  record NewMigration(
      @Nullable String to,
      @Nullable String user,
      @Nullable String password,
      @Nullable String schema,
      boolean dryRun,
      boolean keepConfig) {
    @Override
    public String toString() {
      return "a migration";
    }
  }

  /** Starts to write an archive, and closes the stream at its end. */
  CompletableFuture<TransferView> export(Management management, BodyStream archive);

  CompletableFuture<TransferView> migrate(Management management, User user, NewMigration request);

  /** The latest ones, oldest first. */
  List<TransferView> list();

  TransferView get(long id);

  /** One that has passed its point of no return goes on. */
  CompletableFuture<TransferView> cancel(Management management, long id);
}
