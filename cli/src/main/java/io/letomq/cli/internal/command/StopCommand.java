package io.letomq.cli.internal.command;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.instance.RunFile;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;

/** {@code leto stop}. */
@Command(description = "Ends the running broker in order, as SIGTERM does, and waits for that.")
public class StopCommand extends InstanceCommand {
  private static final Duration PATIENCE = Duration.ofSeconds(RunCommand.STOP_SECONDS + 5);
  private static final long POLL_MS = 20;

  /** {@code leto kill}. */
  @Command(description = "Ends the running broker at once. No confirmed message is lost.")
  public static final class Kill extends StopCommand {
    @Override
    boolean signal(ProcessHandle process) {
      return process.destroyForcibly();
    }
  }

  @Override
  protected void run() throws IOException, InterruptedException {
    Instance instance = instance();
    long pid = instance.running().pid();
    if (!ProcessHandle.of(pid).map(this::signal).orElse(false)) {
      throw CommandException.failed(
          "Cannot signal process " + pid + ". Run this as the broker's user, on its machine.");
    }
    long began = System.nanoTime();
    // The lock, not the process: a dead one lingers until its parent collects it.
    while (RunFile.read(instance).filter(broker -> broker.pid() == pid).isPresent()) {
      if (System.nanoTime() - began > PATIENCE.toNanos()) {
        throw CommandException.failed("Process " + pid + " has not ended. Use 'leto kill'.");
      }
      Thread.sleep(POLL_MS);
    }
    System.out.println("The broker has stopped.");
  }

  boolean signal(ProcessHandle process) {
    return process.destroy();
  }
}
