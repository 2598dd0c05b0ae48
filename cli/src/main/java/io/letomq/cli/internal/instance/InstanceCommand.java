package io.letomq.cli.internal.instance;

import io.letomq.cli.internal.config.Configuration;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command on an existing instance. It has succeeded unless it throws. */
public abstract class InstanceCommand implements Callable<Integer> {
  @Mixin private InstanceOption instanceOption = new InstanceOption();

  protected abstract void run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    run();
    return 0;
  }

  protected final Instance instance() {
    return instanceOption.get();
  }

  protected final Configuration configuration() throws IOException {
    return instance().configuration();
  }
}
