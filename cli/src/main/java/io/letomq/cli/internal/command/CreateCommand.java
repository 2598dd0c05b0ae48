package io.letomq.cli.internal.command;

import io.letomq.cli.internal.artemis.Conversion;
import io.letomq.cli.internal.config.StoreChoice;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.NewInstance;
import io.letomq.cli.internal.users.Account;
import io.letomq.core.security.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto create}. */
@Command(
    description = "Makes an instance: a folder with one broker's configuration, data and logs.",
    footer = {
      "",
      "Examples:",
      "  leto create orders --user admin",
      "  leto create orders --from-artemis /var/lib/artemis/orders",
      "  leto create orders --user admin --shared-store \\",
      "      --jdbc-url jdbc:postgresql://db/leto --jdbc-user leto --jdbc-password-file db.secret"
    })
public final class CreateCommand implements Callable<Integer> {
  private static final int HIGHEST_PORT = 65_535;

  @Parameters(paramLabel = "DIR", description = "The folder to make.")
  private Path folder = Path.of("");

  @Option(names = "--user", paramLabel = "USER", description = "The first user, an admin.")
  private @Nullable String user;

  @Mixin private PasswordOption password = new PasswordOption();

  @Option(names = "--allow-anonymous", description = "Lets clients in without a login, as admins.")
  private boolean allowAnonymous;

  @Mixin private StoreChoice store = new StoreChoice();

  @Option(
      names = "--shared-store",
      description = "Stands by while another node has the same store in a database server.")
  private boolean sharedStore;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Where to listen: ${DEFAULT-VALUE} by default, 0.0.0.0 for every network.")
  private String host = StarterFile.LOOPBACK;

  @Option(
      names = "--port-offset",
      paramLabel = "N",
      description = "Added to the ports 61616 (clients) and 8161 (HTTP).")
  private int portOffset;

  @Option(
      names = "--from-artemis",
      paramLabel = "INSTANCE",
      description = "Takes the configuration and the users from this Artemis instance.")
  private @Nullable Path artemis;

  @Override
  public Integer call() throws IOException {
    checkOptions();
    if (artemis == null) makeNew();
    else convert(artemis);
    System.out.printf("Made the instance. Start it with:%n  %s run%n", folder.resolve("bin/leto"));
    return 0;
  }

  private void makeNew() throws IOException {
    String yaml =
        new StarterFile(host, portOffset, store.keys(), sharedStore, allowAnonymous)
            .textFor(new Instance(folder));
    List<Account> accounts =
        user == null ? List.of() : List.of(password.account(user, List.of(User.ADMIN_ROLE)));
    NewInstance.write(folder, yaml, accounts);
  }

  private void convert(Path instance) throws IOException {
    if (user != null
        || password.isGiven()
        || allowAnonymous
        || !host.equals(StarterFile.LOOPBACK)) {
      throw CommandException.usage(
          "With --from-artemis, the users and hosts are Artemis's. Change them afterwards, with"
              + " 'leto user' and in etc/broker.yaml.");
    }
    Conversion conversion =
        Conversion.of(instance, portOffset, store.keys(), sharedStore, System.getenv());
    NewInstance.write(folder, conversion.brokerYaml(), conversion.accounts());
    Path report = Files.writeString(folder.resolve(Conversion.REPORT_FILE), conversion.report());
    System.out.printf("%s%nThis list is also in %s.%n", conversion.report(), report);
  }

  private void checkOptions() {
    if (artemis == null && user == null && (!allowAnonymous || password.isGiven())) {
      throw CommandException.usage(
          "Name the first user with --user and --password, or have none with --allow-anonymous.");
    }
    int least = 1 - StarterFile.HTTP_PORT;
    int most = HIGHEST_PORT - StarterFile.ACCEPTOR_PORT;
    if (portOffset < least || portOffset > most) {
      throw CommandException.usage("--port-offset must be from %s to %s.".formatted(least, most));
    }
    if (sharedStore && !store.keys().containsKey("url")) {
      throw CommandException.usage(
          "--shared-store needs a database that all nodes reach. Add --jdbc-url.");
    }
  }
}
