package io.letomq.cluster.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.cluster.link.Route;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.LocalClient;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Session;
import io.letomq.transport.Transport;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Moves a {@link Route}'s messages over one connection after another, while this broker is live. It
 * may be used from any thread.
 */
public abstract sealed class BrokerLink permits PushLink, PullLink {
  static final String PROTOCOL = "link";

  private static final long BACKLOG_PERIOD_MS = 1_000;

  final Broker broker;
  final Route route;
  final int window;
  private final Dialer dialer;
  private final AtomicLong forwarded = new AtomicLong();
  private volatile long backlog;

  // The loop's side.
  private @Nullable Connection watcher;
  private boolean refused;
  private long quietUntilNanos = System.nanoTime();

  BrokerLink(
      Transport transport, Broker broker, String label, Route route, Remote remote, boolean sole) {
    this.broker = broker;
    this.route = route;
    window = remote.settings().get(LinkSettings.WINDOW);
    String containerId =
        "leto-" + UUID.nameUUIDFromBytes((broker.nodeId() + route.name()).getBytes(UTF_8));
    dialer = new Dialer(transport, label, containerId, sole, remote, new Sessions());
  }

  public final void start() {
    dialer.start();
    dialer.loop().execute(this::startWatching);
  }

  /** Its backlog is up to a second old. */
  public final LinkState state() {
    return dialer.state(backlog, forwarded.get());
  }

  /** Completes once it has let go of the queue and the connection. */
  public final CompletableFuture<Void> close() {
    return dialer.close().thenRunAsync(this::stopWatching, dialer.loop());
  }

  /** Returns null after failing a connection that will not do. */
  abstract @Nullable LinkSession sessionOn(LinkConnection connection);

  /** The queue on this broker that holds its backlog, if one does. */
  abstract @Nullable String nearQueue();

  /** The same for as long as this broker has its store. */
  final String linkName() {
    return broker.nodeId() + "/" + route.name();
  }

  /**
   * Whether the last message was refused. Then connecting is no success yet, and one message is
   * enough to try with.
   */
  final boolean isProbing() {
    return refused;
  }

  final void onRefused() {
    refused = true;
  }

  final void onUnblocked(LinkConnection connection) {
    refused = false;
    connection.working();
  }

  final void onMoved(LinkConnection connection) {
    forwarded.incrementAndGet();
    onUnblocked(connection);
  }

  /** Whether to log this one: each has its reason with it, and there may be thousands. */
  final boolean isFirstDeadLetterInAWhile() {
    long now = System.nanoTime();
    if (now - quietUntilNanos < 0) return false;
    quietUntilNanos = now + TimeUnit.MINUTES.toNanos(1);
    return true;
  }

  final void onDisconnected(BrokerException reason, LinkConnection connection) {
    if (reason.reason() != BrokerException.Reason.SHUTTING_DOWN) {
      connection.fail(reason);
      return;
    }
    // A broker that steps down must go quiet at once, and that is no trouble to report.
    dialer.close();
    dialer.loop().execute(() -> connection.fail(reason));
  }

  private void startWatching() {
    String queue = nearQueue();
    if (queue == null) return;
    Client client = new LocalClient(dialer.loop(), PROTOCOL, route.name(), () -> watcher = null);
    watcher = broker.connectAsBroker(client);
    watch(watcher.openSession(), queue);
  }

  private void watch(Session session, String queue) {
    if (watcher == null) return;
    session
        .queryQueue(queue)
        .thenAccept(
            found -> {
              backlog = found.map(QueueInfo::depth).orElse(0L);
              dialer
                  .loop()
                  .schedule(() -> watch(session, queue), BACKLOG_PERIOD_MS, TimeUnit.MILLISECONDS);
            });
  }

  private void stopWatching() {
    if (watcher != null) watcher.close(true);
    watcher = null;
  }

  private final class Sessions implements Dialer.Listener {
    @Override
    public void connected(LinkConnection connection) {
      LinkSession session = sessionOn(connection);
      if (session == null) return;
      connection.carry(session);
      session.start();
    }

    @Override
    public void disconnected() {}
  }
}
