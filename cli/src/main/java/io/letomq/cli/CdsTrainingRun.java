package io.letomq.cli;

import io.letomq.cli.internal.config.LogSettings;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.NewInstance;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.users.Account;
import io.letomq.cli.internal.users.PasswordHash;
import io.letomq.core.security.User;
import io.letomq.embedded.Leto;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * Goes once through what a broker and its commands do first, in an empty folder. bin/leto has the
 * JVM archive the classes that this loads, and later starts map them instead of loading them.
 */
public final class CdsTrainingRun {
  private static final String ON_FREE_PORTS =
      """
      acceptors: [{url: "tcp://127.0.0.1:0"}]
      http: {bind: "127.0.0.1:0"}
      store: {type: %s}
      """;

  private CdsTrainingRun() {}

  public static void main(String[] arguments) throws IOException {
    String password = UUID.randomUUID().toString();
    Account user = new Account("training", PasswordHash.of(password), List.of(User.ADMIN_ROLE));
    Instance instance = NewInstance.write(Path.of(arguments[0]), "", List.of(user));
    Main.execute("run", "--help");
    Main.execute("config", "check", "--instance", instance.folder().toString());
    Logging.forBroker(instance.logFile(), LogSettings.Format.TEXT);
    for (String store : List.of("journal", "jdbc")) {
      try (Leto broker = Leto.start(instance.folder(), ON_FREE_PORTS.formatted(store))) {
        String url = "--url=amqp://127.0.0.1:" + broker.port();
        String login = "--password=" + password;
        Main.execute("send", "q", "text", url, "--user", user.name(), login);
        Main.execute("receive", "q", "--timeout=200ms", url, "--user", user.name(), login);
      }
    }
    System.exit(0);
  }
}
