package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.PrivateFiles;
import io.letomq.cli.internal.config.StoreRewrite;
import io.letomq.cli.internal.config.YamlReader;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.users.Account;
import io.letomq.console.StoreTransfers.NewMigration;
import io.letomq.core.node.SwitchableStore;
import io.letomq.core.security.User;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.migrations.copy.ContentsDigest;
import io.letomq.migrations.copy.LiveMove;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What surrounds a {@link LiveMove}: the checks before it, and broker.yaml after it. */
final class LiveMigration {
  private static final String KEEP_CONFIG =
      " Nothing was moved. To move anyway, add --keep-config, and name the new store yourself before the broker next starts.";

  private final MovingBroker broker;
  private final NewMigration request;
  private final User user;
  private final Configuration running;
  private final String targetName;

  LiveMigration(MovingBroker broker, NewMigration request, User user) {
    this.broker = broker;
    this.request = request;
    this.user = user;
    running = broker.configuration();
    targetName = TargetStore.nameOf(request);
  }

  List<String> preview(Transfer transfer) throws IOException {
    Map<String, String> keys = checkedKeys();
    Optional<Path> file = rewritableFile(keys);
    List<String> report;
    try (StoreSnapshot source = broker.store().snapshot().join()) {
      report = new ArrayList<>(MigrationPreview.of(source, running.movedTo(keys), transfer));
    }
    file.ifPresent(path -> report.add(path + " can be rewritten."));
    return report;
  }

  List<String> run(Transfer transfer) throws IOException {
    Map<String, String> keys = checkedKeys();
    Optional<Path> file = rewritableFile(keys);
    Optional<Path> passwordFile =
        file.isEmpty() ? Optional.empty() : setPasswordAside(keys, file.get());
    Configuration target;
    ContentsDigest moved;
    LiveMove move = null;
    try {
      target = running.movedTo(keys);
      SwitchableStore store = broker.store();
      Path backlog = Files.createDirectories(running.folder().resolve("data"));
      move = new LiveMove(store, targetOf(target), targetName, backlog, transfer);
      transfer.onCancel(move::cancel);
      moved = move.run();
    } catch (IOException | RuntimeException failure) {
      // A node that has switched logs in with that file from then on.
      boolean hasSwitched = move != null && move.hasSwitched();
      if (passwordFile.isPresent() && !hasSwitched) Files.deleteIfExists(passwordFile.get());
      throw failure;
    }
    List<String> report = new ArrayList<>(Totals.lines(moved));
    report.add("");
    report.add("The broker now runs on %s, and the old store is retired.".formatted(targetName));
    report.addAll(record(keys, target, file).lines().toList());
    if (MoveRequirements.expectsStandbys(running))
      report.add("Give each standby the same store in its broker.yaml, and start it again.");
    return report;
  }

  private Map<String, String> checkedKeys() {
    if (running.storeProvider().type().equals("none"))
      throw CommandException.usage(
          "This broker has no store to move: its store.type is none. Export its contents, and import them into another instance.");
    Map<String, String> keys = TargetStore.keys(request, running.folder());
    if (!user.name().equals(Account.OWNER) && !TargetStore.isHarmless(keys))
      throw CommandException.usage(
          "That URL has options which could run code as the broker's user, so only the instance's owner may give it. Run the command on the broker's machine, without --url and --user.");
    targetOf(running.movedTo(keys)).requireSuitable();
    return keys;
  }

  private LiveMove.Target targetOf(Configuration target) {
    return new LiveMove.Target() {
      @Override
      public StorageManager open(Purpose purpose, StoreListener listener)
          throws InterruptedException {
        return target.openStore(purpose, listener);
      }

      @Override
      public void requireSuitable() {
        MoveRequirements.check(running, target, MoveRequirements.Usage.of(broker));
      }
    };
  }

  /** Only writing the file proves that it can be replaced, which a mounted one cannot. */
  private Optional<Path> rewritableFile(Map<String, String> keys) throws IOException {
    if (request.keepConfig()) return Optional.empty();
    Path file = broker.configFile().orElse(null);
    if (file == null)
      throw CommandException.failed(
          "This broker's store is not chosen by a broker.yaml, but by the options that it was started with."
              + KEEP_CONFIG);
    try {
      byte[] content = YamlReader.bytesOf(file);
      StoreRewrite.of(file, content, keys);
      if (!PrivateFiles.isMeantToBeWritten(file)) throw new IOException("it is read-only");
      if (!Files.isWritable(file.toRealPath().resolveSibling("")))
        throw new IOException("its folder is read-only");
      PrivateFiles.write(file, content);
    } catch (IOException | IllegalArgumentException obstacle) {
      throw CommandException.failed(
              "The broker cannot rewrite %s (%s), so its next start would not find the new store.%s"
                  .formatted(file, obstacle.getMessage(), KEEP_CONFIG))
          .causedBy(obstacle);
    }
    return Optional.of(file);
  }

  /** Others may read broker.yaml, or keep it under version control. */
  private Optional<Path> setPasswordAside(Map<String, String> keys, Path configFile)
      throws IOException {
    String password = keys.remove("password");
    if (password == null || password.isEmpty()) return Optional.empty();
    Path file = configFile.resolveSibling("store-password");
    for (int number = 2; Files.exists(file); number++)
      file = configFile.resolveSibling("store-password-" + number);
    PrivateFiles.write(file, password + "\n");
    keys.put("password-file", running.folder().relativize(file).toString());
    return Optional.of(file);
  }

  /** Returns what the user is to be told. The file is read anew, since it may have been edited. */
  private String record(Map<String, String> keys, Configuration target, Optional<Path> file) {
    broker.moved(target);
    String problem = "";
    if (file.isPresent()) {
      try {
        byte[] before = YamlReader.bytesOf(file.get());
        String after = StoreRewrite.of(file.get(), before, keys);
        Path old = file.get().resolveSibling(file.get().getFileName() + ".old");
        PrivateFiles.write(old, before);
        PrivateFiles.write(file.get(), after);
        return "%s names the new store. Its previous text is in %s."
            .formatted(file.get(), old.getFileName());
      } catch (IOException | RuntimeException failure) {
        problem =
            "broker.yaml could not be rewritten: %s\n".formatted(Failure.of(failure).message());
      }
    }
    broker.warn(
        "The configuration names a retired store. Before the next start, set store to %s."
            .formatted(targetName));
    return problem
        + "Before it next starts, put this into its configuration:\n\n"
        + TargetStore.yaml(keys);
  }
}
