package io.letomq.cli.internal.command;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.FileWatcher;
import io.letomq.cli.internal.config.LogSettings;
import io.letomq.cli.internal.config.StoreChoice;
import io.letomq.cli.internal.config.YamlReader;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.instance.NewInstance;
import io.letomq.cli.internal.instance.RunFile;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.server.ConfigWatcher;
import io.letomq.cli.internal.server.Server;
import io.letomq.cli.internal.tracing.Tracing;
import io.letomq.cli.internal.users.LocalUsers;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.SecuritySettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code leto run}. */
@Command(
    description = {
      "Runs the broker in the foreground, until Ctrl-C or 'leto stop'.",
      "With no instance it first makes ./instance, which listens on loopback only and needs no"
          + " login. The store's options override etc/broker.yaml."
    },
    footer = {"", "Examples:", "  leto run", "  leto run --store jdbc", "  orders/bin/leto run"})
public final class RunCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

  /** An orderly stop that takes longer is cut short, which loses nothing that was confirmed. */
  static final long STOP_SECONDS = 25;

  @Mixin private InstanceOption instanceOption = new InstanceOption();
  @Mixin private StoreChoice store = new StoreChoice();

  private final CompletableFuture<Integer> exitStatus = new CompletableFuture<>();

  @Override
  public Integer call() throws IOException {
    try {
      serve(instanceOption.isAbsent() ? makeDefaultInstance() : instanceOption.get());
      LOG.info("Stopped");
      exitStatus.complete(0);
      return 0;
    } catch (IOException | RuntimeException | Error failure) {
      exitStatus.complete(Failure.of(failure).exitStatus());
      throw failure;
    }
  }

  private Instance makeDefaultInstance() throws IOException {
    Instance instance = instanceOption.named();
    String yaml =
        new StarterFile(StarterFile.LOOPBACK, 0, store.keys(), false, true).textFor(instance);
    NewInstance.write(instance.folder(), yaml, List.of());
    System.out.println("Made " + instance.folder() + ": loopback only, no login needed.");
    return instance;
  }

  private void serve(Instance instance) throws IOException {
    Path file = instance.configFile();
    Function<byte[], Configuration> reader =
        bytes -> instance.configuration(bytes).withStore(store.keys()).checkedForServing();
    byte[] content = YamlReader.bytesOf(file);
    Configuration config = reader.apply(content);
    try (RunFile runFile = new RunFile(instance);
        LocalUsers users = new LocalUsers(instance.users(), runFile.token())) {
      Logging.forBroker(instance.logFile(), config.broker().settings().get(LogSettings.FORMAT));
      if (!users.hasUsers()
          && config.ldap().isEmpty()
          && config.oidc().isEmpty()
          && !config.broker().security().get(SecuritySettings.ALLOW_ANONYMOUS)) {
        LOG.warn("Logins are required, but there are no users. Add one with 'leto user add'.");
      }
      Path choosesStore = store.keys().isEmpty() ? file : null;
      try (Tracing tracing = Tracing.start(config.broker().settings().get(BrokerSettings.NAME));
          Server server = new Server(config, choosesStore, users, tracing, runFile::publish);
          FileWatcher unused = new ConfigWatcher(file, reader, server).start(content)) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopOnSignal(server), "leto-stop"));

        server.node().whenFirstStandingBy(users::warmUp);

        server.run();
      }
    }
  }

  private void stopOnSignal(Server server) {
    server.node().stop();
    int status =
        exitStatus.completeOnTimeout(Failure.FAILED, STOP_SECONDS, TimeUnit.SECONDS).join();
    // The JVM would report the signal, which supervisors take for a failure.
    Runtime.getRuntime().halt(status);
  }
}
