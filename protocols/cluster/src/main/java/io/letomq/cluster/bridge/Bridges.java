package io.letomq.cluster.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.letomq.cluster.internal.link.BrokerLink;
import io.letomq.cluster.internal.link.Dialer;
import io.letomq.cluster.link.Route;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.LinkView.LinkKind;
import io.letomq.core.node.Activation;
import io.letomq.core.session.Broker;
import io.letomq.transport.Transport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs a node's bridges while it is live, and follows changes to their configuration. */
public final class Bridges implements Activation {

  private record Running(Bridge bridge, BrokerLink link) {
    LinkView view() {
      LinkKind kind = bridge.pulls() ? LinkKind.PULLING_BRIDGE : LinkKind.BRIDGE;
      Route route = bridge.route();
      return link.view(kind, route.name(), 0)
          .carrying(route.queue(), route.filter(), route.address());
    }
  }

  private final Transport transport;
  private List<Bridge> configured;
  private @Nullable Broker live;
  private volatile List<Running> running = List.of();

  public Bridges(Transport transport, List<Bridge> configured) {
    this.transport = transport;
    this.configured = configured;
  }

  @Override
  public synchronized AutoCloseable activate(BrokerEngine engine) {
    live = engine;
    engine.showLinks(() -> running.stream().map(Running::view).toList());
    run(configured);
    return this::stepDown;
  }

  /** Restarts those that have changed. It waits for them to stop, so call it from no loop. */
  public synchronized void reconfigure(List<Bridge> next) {
    configured = next;
    if (live != null) run(next);
  }

  private synchronized void stepDown() {
    run(List.of());
    live = null;
  }

  private void run(List<Bridge> wanted) {
    Set<Object> sources = wanted.stream().map(Bridge::source).collect(Collectors.toSet());
    Map<Object, Running> kept = new HashMap<>();
    List<CompletableFuture<Void>> stopping = new ArrayList<>();
    for (Running one : running) {
      if (sources.contains(one.bridge().source())) kept.put(one.bridge().source(), one);
      else stopping.add(one.link().close());
    }
    Dialer.awaitClosed(CompletableFuture.allOf(stopping.toArray(CompletableFuture<?>[]::new)));
    running =
        wanted.stream()
            .map(bridge -> requireNonNullElseGet(kept.get(bridge.source()), () -> start(bridge)))
            .toList();
  }

  private Running start(Bridge bridge) {
    Broker broker = requireNonNull(live);
    String label = "Bridge '" + bridge.route().name() + "'";
    BrokerLink link =
        new BrokerLink(
            transport, broker, label, bridge.route(), bridge.remote(), bridge.pulls(), null);
    link.start();
    return new Running(bridge, link);
  }
}
