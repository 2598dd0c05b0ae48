package io.letomq.cli.internal.config;

import io.letomq.cli.internal.password.PasswordSource;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a store on the command line. */
public final class StoreChoice {
  @Option(
      names = "--store",
      paramLabel = "TYPE",
      description = "journal (files), jdbc (embedded H2, or --jdbc-url) or none (memory).")
  private @Nullable String type;

  @Option(
      names = "--jdbc-url",
      paramLabel = "URL",
      description = "Such as jdbc:postgresql://localhost/leto. Implies --store jdbc.")
  private @Nullable String url;

  @Option(names = "--jdbc-user", paramLabel = "USER", description = "The database's user.")
  private @Nullable String user;

  @Option(
      names = "--jdbc-password",
      paramLabel = "PASSWORD",
      arity = "0..1",
      interactive = true,
      description =
          "That user's password. Give no value to be asked. Without it: LETO_DB_PASSWORD.")
  private @Nullable String password;

  @Option(
      names = "--jdbc-password-file",
      paramLabel = "FILE",
      description = PasswordSource.FILE_HELP)
  private @Nullable Path passwordFile;

  private @Nullable Map<String, String> chosen;

  /** The keys under {@code store} that these options stand for. */
  public synchronized Map<String, String> keys() {
    if (chosen == null) chosen = read();
    return new LinkedHashMap<>(chosen);
  }

  private Map<String, String> read() {
    Map<String, String> keys = new LinkedHashMap<>();
    if (type != null || url != null) keys.put("type", type == null ? "jdbc" : type);
    if (url != null) keys.put("url", url);
    if (user != null) keys.put("user", user);
    PasswordSource source =
        new PasswordSource("--jdbc-password", password, passwordFile, "LETO_DB_PASSWORD");
    if (user != null || source.hasOption())
      source.find().ifPresent(found -> keys.put("password", found));
    return keys;
  }
}
