package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.manage.ApiCaller;
import io.letomq.cli.internal.password.PasswordSource;
import io.letomq.console.StoreTransfers.NewMigration;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.migrations.copy.Copier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** {@code leto data migrate}. */
@Command(
    name = "migrate",
    description = {
      "Copies this instance's store into an empty one and verifies the copy. The source is then"
          + " retired: it refuses brokers and senders.",
      "A running broker goes on serving, carries on in the new store, and rewrites etc/broker.yaml."
          + " Ctrl-C leaves it on its old store. If a stopped broker's migration is interrupted,"
          + " run it again."
    },
    footer = {
      "",
      "Examples:",
      "  leto data migrate --to jdbc:postgresql://db/leto --to-user leto --to-password",
      "  leto data migrate --to /var/lib/leto/journal"
    })
final class MigrateCommand implements Callable<Integer> {
  @Mixin private InstanceOption instanceOption = new InstanceOption();

  @Option(
      names = "--to",
      required = true,
      paramLabel = "STORE",
      description = "A JDBC URL, or a folder for a journal.")
  private String to = "";

  @Option(names = "--to-user", paramLabel = "USER", description = "The target database's user.")
  private @Nullable String user;

  @Option(
      names = "--to-password",
      paramLabel = "PASSWORD",
      arity = "0..1",
      interactive = true,
      description = "That user's password. Give no value to be asked.")
  private @Nullable String password;

  @Option(names = "--to-password-file", paramLabel = "FILE", description = PasswordSource.FILE_HELP)
  private @Nullable Path passwordFile;

  @Option(
      names = "--to-schema",
      paramLabel = "SCHEMA",
      description = "The target's schema, if not leto.")
  private @Nullable String schema;

  @Option(names = "--dry-run", description = "Only checks the target, and estimates the time.")
  private boolean dryRun;

  @Option(
      names = "--keep-config",
      description = "Leaves a running broker's broker.yaml as it is, for you to change.")
  private boolean keepConfig;

  @Mixin private ApiCaller api = new ApiCaller();

  @Override
  public Integer call() throws IOException {
    NewMigration request = request();
    if (api.hasBroker()) return migrateRunning(request);
    migrateStopped(request);
    return 0;
  }

  private NewMigration request() {
    PasswordSource source =
        new PasswordSource("--to-password", password, passwordFile, "LETO_TO_PASSWORD");
    String found = user != null || source.hasOption() ? source.find().orElse(null) : null;
    NewMigration typed = new NewMigration(to, user, found, schema, dryRun, keepConfig);
    // Only this process knows where a relative folder starts.
    String folder = TargetStore.keys(typed, Path.of("")).get("directory");
    return folder == null || api.isRemote()
        ? typed
        : new NewMigration(folder, null, null, null, dryRun, keepConfig);
  }

  private void migrateStopped(NewMigration request) throws IOException {
    Instance instance = instanceOption.get();
    Map<String, String> keys = TargetStore.keys(request, instance.folder());
    // Not derived from the instance's own keys, whose password must not go to another database.
    Configuration target =
        Configuration.read(
            "the options of --to", Stores.yaml(keys).getBytes(UTF_8), instance.folder(), Map.of());
    if (dryRun) {
      try (StorageManager source = Stores.open(instance.configuration(), Purpose.READ);
          StoreSnapshot snapshot = source.snapshot().join()) {
        MigrationPreview.of(snapshot, target, new TerminalProgress())
            .forEach(MigrateCommand::print);
      }
      return;
    }
    try (StorageManager source = Stores.open(instance.configuration(), Purpose.UPDATE)) {
      Copier copier = new Copier(new TerminalProgress());
      String name = TargetStore.nameOf(request);
      Totals.print(copier.migrate(source, () -> Stores.open(target, Purpose.WRITE), name));
    }
    System.out.printf(
        "%nThe copy is verified, and the old store is retired. To go on, put this into %s:%n%n%s",
        instance.configFile(), TargetStore.yaml(keys));
  }

  /** The move is the broker's, so Ctrl-C has to tell it, and to wait for what comes of that. */
  private int migrateRunning(NewMigration request) {
    CompletableFuture<Optional<TransferWatch>> started = new CompletableFuture<>();
    CompletableFuture<Void> reported = new CompletableFuture<>();
    Thread cancel =
        new Thread(
            () -> {
              if (!reported.isDone()) started.join().ifPresent(TransferWatch::cancel);
              reported.join();
            });
    Runtime.getRuntime().addShutdownHook(cancel);
    try {
      TransferWatch watch =
          new TransferWatch(api, api.call("POST", "/store/migrate", request).path("id").asLong());
      started.complete(Optional.of(watch));
      return report(watch.follow(new TerminalProgress()));
    } finally {
      started.complete(Optional.empty());
      reported.complete(null);
    }
  }

  private static int report(JsonNode transfer) {
    transfer.path("report").forEach(line -> print(line.asString()));
    if (transfer.path("state").asString().equals("DONE")) return 0;
    System.err.println("leto: " + Logging.oneLine(transfer.path("problem").asString()));
    return Failure.FAILED;
  }

  private static void print(String line) {
    System.out.println(Logging.oneLine(line));
  }
}
