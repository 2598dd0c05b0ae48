package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.password.PasswordSource;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.migrations.copy.Copier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code leto data migrate}. */
@Command(
    name = "migrate",
    description =
        "Copies this instance's store into an empty one and verifies the copy. The source is"
            + " then retired: it refuses brokers and senders. If it is interrupted, run it again.",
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

  @Override
  public Integer call() throws IOException {
    Instance instance = instanceOption.get();
    Map<String, String> keys = targetKeys();
    // Not derived from the instance's own keys, whose password must not go to another database.
    Configuration target =
        Configuration.read(
            "the options of --to", Stores.yaml(keys).getBytes(UTF_8), instance.folder(), Map.of());
    try (StorageManager source = Stores.open(instance.configuration(), Purpose.UPDATE)) {
      Totals.print(
          new Copier(new TerminalProgress())
              .migrate(source, () -> Stores.open(target, Purpose.WRITE), nameOf(keys)));
    }
    keys.computeIfPresent("url", (key, url) -> Secrets.maskUrls(url));
    boolean hasPassword = keys.remove("password") != null;
    System.out.printf(
        "%nThe copy is verified, and the old store is retired. To go on, put this into %s:%n%n%s",
        instance.configFile(), Stores.yaml(keys));
    if (hasPassword) System.out.println("  password: ${LETO_DB_PASSWORD}");
    return 0;
  }

  /** Every sender may read this, so it leaves out a URL's parameters, which can hold secrets. */
  static String nameOf(Map<String, String> keys) {
    String url = keys.get("url");
    if (url == null) return "the journal in " + keys.get("directory");
    String schema = keys.containsKey("schema") ? "schema " + keys.get("schema") + " of " : "";
    return schema + url.replaceFirst("(?s)[?;].*", "");
  }

  private Map<String, String> targetKeys() {
    if (!to.startsWith("jdbc:")) return Stores.journalKeys(folder());
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put("type", "jdbc");
    keys.put("url", to);
    if (schema != null) keys.put("schema", schema);
    if (user != null) keys.put("user", user);
    if (user != null || passwordSource().hasOption())
      passwordSource().find().ifPresent(found -> keys.put("password", found));
    return keys;
  }

  private PasswordSource passwordSource() {
    return new PasswordSource("--to-password", password, passwordFile, "LETO_TO_PASSWORD");
  }

  private Path folder() {
    if (to.isBlank()
        || to.contains("://")
        || user != null
        || passwordSource().hasOption()
        || schema != null) {
      throw CommandException.usage(
          "--to takes a JDBC URL, such as jdbc:postgresql://HOST/DATABASE, or else a folder with no other --to- option.");
    }
    if (new Instance(Path.of(to)).exists()) {
      throw CommandException.usage(
          to + " is an instance. Name its journal: " + Path.of(to, "data/journal"));
    }
    return Path.of(to);
  }
}
