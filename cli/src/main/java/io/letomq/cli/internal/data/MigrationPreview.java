package io.letomq.cli.internal.data;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.migrations.copy.ContentsDigest;
import io.letomq.migrations.copy.LiveMove;
import io.letomq.migrations.copy.Progress;
import io.letomq.migrations.copy.StoreScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** {@code --dry-run}: finds what would stop a migration, and estimates its size and time. */
final class MigrationPreview {
  /** An error of another check is a risk to be told of, but the migration would succeed. */
  private static final Set<Check> DECISIVE =
      EnumSet.of(Check.DATABASE, Check.SCHEMA, Check.RIGHTS, Check.ROOM);

  /** What a store keeps for an entry besides its message. */
  private static final long ENTRY_BYTES = 150;

  private static final long SAMPLE_NANOS = SECONDS.toNanos(2);

  /**
   * A migration reads the source twice and the copy once, and writing takes about as long again.
   */
  private static final int READINGS = 6;

  private final List<String> report = new ArrayList<>();

  private MigrationPreview() {}

  /**
   * Returns the report. It changes nothing.
   *
   * @throws CommandException or another with the cause, if the migration would fail
   */
  static List<String> of(StoreSnapshot source, Configuration target, Progress progress)
      throws IOException {
    StoreScan contents = new StoreScan(source).requireWhole();
    long bytes = contents.byteCount() + ENTRY_BYTES * contents.entryCount();
    MigrationPreview preview = new MigrationPreview();
    preview.report.add(
        "To move: %d messages, which need up to %s."
            .formatted(contents.entryCount(), mebibytes(bytes)));
    if (Stores.isJournal(target))
      preview.checkFolder(
          target.folder().resolve(target.store().texts().getOrDefault("directory", "")), bytes);
    else preview.checkDatabase(new JdbcAdmin(target.store(), target.folder()), bytes);
    LiveMove.requireFreeTarget(target::openStore, contents.marks());
    preview.report.add("The target is free to be filled.");
    preview.estimate(contents, bytes, progress);
    return preview.report;
  }

  private void checkDatabase(JdbcAdmin admin, long bytes) throws IOException {
    JdbcAdmin.Status status = admin.status();
    report.add(
        status.version() == 0
            ? "The target has no store yet. One of version %d will be made."
                .formatted(status.latestVersion())
            : "The target's store is at version %d, and this release uses %d."
                .formatted(status.version(), status.latestVersion()));
    Optional<Path> file = admin.file();
    if (file.isPresent()) checkFolder(file.get().resolveSibling(""), bytes);
    if (!admin.hasDoctor()) return;
    for (Finding finding : admin.doctor(EnumSet.allOf(Check.class))) {
      String text =
          finding.text()
              + (finding.sql().isEmpty() ? "" : " To mend it: " + String.join("; ", finding.sql()));
      if (finding.severity() == Finding.Severity.ERROR && DECISIVE.contains(finding.check()))
        throw CommandException.failed("The target cannot be used. " + text);
      if (finding.isTrouble()) report.add("Warning: " + text);
    }
    report.add(
        "The role has the rights and the connections that it needs. The database does not tell how much room its disk has, so check that on its machine.");
  }

  private void checkFolder(Path folder, long bytes) throws IOException {
    Path existing = folder.toAbsolutePath();
    while (!Files.exists(existing)) existing = requireNonNull(existing.getParent());
    if (!Files.isDirectory(existing) || !Files.isWritable(existing))
      throw CommandException.failed(
          "%s is not a folder that the broker may write to. Name another.".formatted(existing));
    long free = Files.getFileStore(existing).getUsableSpace();
    if (free < bytes)
      throw CommandException.failed(
          "The target needs up to %s, and the disk of %s has room for %s. Free some space, or name another place."
              .formatted(mebibytes(bytes), existing, mebibytes(free)));
    report.add("The disk of %s has room for %s.".formatted(existing, mebibytes(free)));
  }

  private void estimate(StoreScan contents, long bytes, Progress progress) {
    Sample sample = new Sample();
    double share = 1;
    try {
      progress.pass("Sampling", contents.entryCount(), contents, sample);
    } catch (Sample.Enough enough) {
      share = Math.min(1, (sample.bytes + 1.0) / (bytes + 1));
    }
    long seconds = 1 + Math.round(READINGS * sample.nanos() / share / SECONDS.toNanos(1));
    report.add(
        "Estimated time: about %s, at the rate at which the store was read just now."
            .formatted(seconds < 120 ? seconds + " s" : seconds / 60 + " minutes"));
  }

  private static String mebibytes(long bytes) {
    return ((bytes + (1 << 20) - 1) >> 20) + " MiB";
  }

  /** Does the work of verifying, for a while. */
  private static final class Sample implements Consumer<Change> {
    private static final class Enough extends RuntimeException {}

    private final ContentsDigest digest = new ContentsDigest();
    private final long beganNanos = System.nanoTime();
    private long bytes;

    @Override
    public void accept(Change change) {
      digest.accept(change);
      if (!(change instanceof Change.Enqueue enqueue)) return;
      bytes += (enqueue.message().size() + ENTRY_BYTES) * enqueue.placements().size();
      if (nanos() > SAMPLE_NANOS) throw new Enough();
    }

    long nanos() {
      return System.nanoTime() - beganNanos;
    }
  }
}
