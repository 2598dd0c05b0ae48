package io.letomq.cli.internal.instance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.PrivateFiles;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.users.Account;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes an instance's folders and files. */
public final class NewInstance {
  private static final boolean ON_WINDOWS = File.separatorChar == '\\';
  private static final String LAUNCHER_NAME = ON_WINDOWS ? "bin/leto.cmd" : "bin/leto";
  private static final String LAUNCHER =
      """
      #!/bin/sh
      # Runs Leto on this instance. To upgrade, point the last line at the new release.
      set -eu
      script=$0
      while [ -h "$script" ]; do
        target=$(readlink "$script")
        case $target in /*) script=$target ;; *) script=$(dirname "$script")/$target ;; esac
      done
      LETO_INSTANCE=$(CDPATH='' cd -P "$(dirname "$script")/.." && pwd)
      export LETO_INSTANCE
      exec '%s' "$@"
      """;
  private static final String WINDOWS_LAUNCHER =
      """
      @echo off
      rem Runs Leto on this instance. To upgrade, point the last line at the new release.
      "%s" --instance "%%~dp0.." %%*
      """;

  private NewInstance() {}

  /** Refuses a folder that already has a configuration or users. */
  public static Instance write(Path folder, String brokerYaml, List<Account> accounts)
      throws IOException {
    Instance instance = new Instance(folder);
    if (Files.exists(instance.configFile()) || !instance.users().read().isEmpty()) {
      throw CommandException.failed(
          instance.folder()
              + " is already an instance, and was left as it is. Choose another folder.");
    }
    if (Files.exists(instance.folder().resolve(LAUNCHER_NAME))) {
      throw CommandException.failed(
          instance.folder()
              + " already has a bin/leto, and was left as it is. Choose another folder.");
    }
    for (String name : List.of("bin", "etc", "data", "lib", "log")) {
      Files.createDirectories(instance.folder().resolve(name));
    }
    instance.users().write(accounts);
    writeLauncher(instance.folder().resolve(LAUNCHER_NAME));
    // Last, since this file is what makes the folder an instance.
    PrivateFiles.write(instance.configFile(), brokerYaml);
    return instance;
  }

  private static void writeLauncher(Path launcher) throws IOException {
    String target =
        Path.of(System.getProperty("leto.home", ""), LAUNCHER_NAME).toAbsolutePath().toString();
    String text =
        ON_WINDOWS
            ? WINDOWS_LAUNCHER.formatted(target.replace("%", "%%")).replace("\n", "\r\n")
            : LAUNCHER.formatted(target.replace("'", "'\\''"));
    Files.writeString(launcher, text, UTF_8);
    launcher.toFile().setExecutable(true, false);
  }
}
