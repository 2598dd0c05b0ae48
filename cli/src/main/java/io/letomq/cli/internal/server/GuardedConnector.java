package io.letomq.cli.internal.server;

import io.letomq.core.connector.ConnectorService;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.node.Activation;
import io.letomq.core.plugin.PluginException;
import io.letomq.core.plugin.PluginGuard;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a connector service in each term. It can hold up neither the start nor the end for long. */
final class GuardedConnector implements Activation {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedConnector.class);

  /** Short, because a standby waits for the store meanwhile. */
  private static final Duration CLOSE_DEADLINE = Duration.ofSeconds(5);

  private final ConnectorService service;
  private final PluginGuard starts;
  private final PluginGuard closes;
  private final GuardedBroker callbacks;

  GuardedConnector(String name, ConnectorService service) {
    this(name, service, PluginGuard.START_DEADLINE, CLOSE_DEADLINE);
  }

  GuardedConnector(String name, ConnectorService service, Duration toStart, Duration toClose) {
    this.service = service;
    String fullName = "The connector service '" + name + "'";
    starts = new PluginGuard(fullName, toStart);
    closes = new PluginGuard(fullName, toClose);
    callbacks = new GuardedBroker(fullName);
  }

  @Override
  public AutoCloseable activate(BrokerEngine engine) {
    CompletableFuture<AutoCloseable> started = new CompletableFuture<>();
    try {
      starts.await(() -> started.complete(service.start(callbacks.around(engine))));
      return () -> close(started.join());
    } catch (PluginException failure) {
      LOG.error("{}. The broker serves without it", failure.getMessage(), failure);
      // What starts after all must not run on in a term that believes it absent.
      started.thenAccept(this::close);
      return () -> {};
    }
  }

  private void close(AutoCloseable running) {
    try {
      closes.await(
          () -> {
            running.close();
            return true;
          });
    } catch (PluginException failure) {
      LOG.warn("{} while it was being closed", failure.getMessage(), failure);
    }
  }
}
