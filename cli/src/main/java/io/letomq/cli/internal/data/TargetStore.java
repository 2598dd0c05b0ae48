package io.letomq.cli.internal.data;

import static java.util.Objects.requireNonNullElse;

import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.console.StoreTransfers.NewMigration;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Turns the options of a migration into the keys under {@code store}. */
final class TargetStore {
  /** A driver's other parameters can load classes, run scripts, and read or write files. */
  private static final Pattern HARMLESS_URL =
      Pattern.compile(
          "(?i)[^?;(]*+(?:[?&](?:user|password|ssl|sslmode|connectTimeout|targetServerType)=[^&;]*+)*+");

  private TargetStore() {}

  /**
   * @param base where a relative folder starts
   */
  static Map<String, String> keys(NewMigration request, Path base) {
    String to = requireNonNullElse(request.to(), "");
    if (!isDatabase(to)) return Stores.journalKeys(folder(request, to, base));
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put("type", "jdbc");
    keys.put("url", to);
    if (request.schema() != null) keys.put("schema", request.schema());
    if (request.user() != null) keys.put("user", request.user());
    if (request.password() != null) keys.put("password", request.password());
    return keys;
  }

  static boolean isDatabase(String to) {
    return to.startsWith("jdbc:");
  }

  /** Whether someone who may manage the broker, but not run code as its user, may name it. */
  static boolean isHarmless(Map<String, String> keys) {
    return HARMLESS_URL.matcher(keys.getOrDefault("url", "")).matches();
  }

  /** Every sender may read this, so it leaves out a URL's parameters, which can hold secrets. */
  static String nameOf(NewMigration request) {
    String to = requireNonNullElse(request.to(), "");
    if (!isDatabase(to) && !to.contains("://")) return "the journal in " + to;
    String schema = request.schema() == null ? "" : "schema " + request.schema() + " of ";
    // A parameter may hold an @, and a password before the host any character.
    String place = to.replaceFirst("(?s)[?;&]\\w+=.*", "").replaceFirst("(?s)//.*@", "//");
    return schema + Secrets.maskUrls(place);
  }

  /** The lines to put into broker.yaml, without any secret. */
  static String yaml(Map<String, String> keys) {
    Map<String, String> shown = new LinkedHashMap<>(keys);
    shown.computeIfPresent("url", (key, url) -> Secrets.maskUrls(url));
    boolean hasPassword = shown.remove("password") != null;
    return Stores.yaml(shown) + (hasPassword ? "  password: ${LETO_DB_PASSWORD}\n" : "");
  }

  private static Path folder(NewMigration request, String to, Path base) {
    if (to.isBlank()
        || to.contains("://")
        || to.contains("\0")
        || request.user() != null
        || request.password() != null
        || request.schema() != null) {
      throw CommandException.usage(
          "--to takes a JDBC URL, such as jdbc:postgresql://HOST/DATABASE, or else a folder with no other --to- option.");
    }
    Path folder = base.resolve(to);
    if (new Instance(folder).exists())
      throw CommandException.usage(
          to + " is an instance. Name its journal: " + Path.of(to, "data/journal"));
    return folder;
  }
}
