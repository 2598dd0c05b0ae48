package io.letomq.cli.internal.data;

import io.letomq.console.BodyStream;
import io.letomq.console.StoreTransfers;
import io.letomq.core.management.Management;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.migrations.copy.Exporter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a broker's exports and migrations, one at a time, each on a thread of its own. */
public final class RunningTransfers implements StoreTransfers {
  private static final Logger LOG = LoggerFactory.getLogger(RunningTransfers.class);
  private static final int REMEMBERED = 20;

  private interface Work {
    /** Returns the report. */
    List<String> run(Transfer transfer) throws IOException;
  }

  private final MovingBroker broker;
  private final Deque<Transfer> latest = new ArrayDeque<>();

  public RunningTransfers(MovingBroker broker) {
    this.broker = broker;
  }

  @Override
  public CompletableFuture<TransferView> export(Management management, BodyStream archive) {
    Work work = transfer -> write(archive, transfer);
    return management
        .authorize("export the store")
        .thenApply(permitted -> start(management, Kind.EXPORT, "", work, archive::close));
  }

  @Override
  public CompletableFuture<TransferView> migrate(
      Management management, User user, NewMigration request) {
    String name = TargetStore.nameOf(request);
    return management
        .authorize((request.dryRun() ? "check a migration to " : "migrate the store to ") + name)
        .thenApply(
            permitted -> {
              LiveMigration migration = new LiveMigration(broker, request, user);
              return request.dryRun()
                  ? start(management, Kind.DRY_RUN, name, migration::preview, () -> {})
                  : start(management, Kind.MIGRATION, name, migration::run, () -> {});
            });
  }

  @Override
  public synchronized List<TransferView> list() {
    return latest.stream().map(Transfer::view).toList();
  }

  @Override
  public TransferView get(long id) {
    return find(id).view();
  }

  @Override
  public CompletableFuture<TransferView> cancel(Management management, long id) {
    return management
        .authorize("cancel transfer " + id)
        .thenApplyAsync(
            permitted -> {
              find(id).cancel();
              return get(id);
            });
  }

  private List<String> write(BodyStream archive, Transfer transfer) throws IOException {
    try (StoreSnapshot snapshot = broker.store().snapshot().join()) {
      transfer.onCancel(
          () -> {
            snapshot.close();
            archive.close();
            return true;
          });
      Exporter.of(snapshot, transfer).toStream("the client", archive, change -> {});
    }
    archive.finish();
    return List.of();
  }

  /**
   * @param afterwards runs once the outcome shows, so that a client who notices it can ask why
   */
  private synchronized TransferView start(
      Management management, Kind kind, String target, Work work, Runnable afterwards) {
    TransferView last = latest.isEmpty() ? null : latest.getLast().view();
    if (last != null && last.state() == State.RUNNING)
      throw new BrokerException(
          Reason.QUEUE_IN_USE,
          "The store is being exported or moved already, by transfer %d. Try again when that has ended."
              .formatted(last.id()));
    Transfer transfer = new Transfer(last == null ? 1 : last.id() + 1, kind, target);
    if (latest.size() == REMEMBERED) latest.removeFirst();
    latest.add(transfer);
    CompletableFuture<Void> ended =
        CompletableFuture.runAsync(
            () -> run(work, transfer, afterwards), RunningTransfers::startThread);
    management.stopIfRevoked(ended, transfer::cancel);
    return transfer.view();
  }

  private static void startThread(Runnable job) {
    Thread thread = new Thread(job, "leto-transfer");
    thread.setDaemon(true);
    thread.start();
  }

  private static void run(Work work, Transfer transfer, Runnable afterwards) {
    try {
      transfer.succeed(work.run(transfer));
    } catch (IOException | RuntimeException | Error failure) {
      transfer.fail(failure);
      TransferView view = transfer.view();
      LOG.warn("Transfer {} ({}) did not finish: {}", view.id(), view.kind(), view.problem());
    } finally {
      afterwards.run();
    }
  }

  private synchronized Transfer find(long id) {
    for (Transfer transfer : latest) if (transfer.view().id() == id) return transfer;
    throw new BrokerException(
        Reason.NOT_FOUND,
        "There is no transfer %d. The broker remembers the last %d since its start."
            .formatted(id, REMEMBERED));
  }
}
