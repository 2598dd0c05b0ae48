package io.letomq.cluster.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.cluster.link.Route;
import io.letomq.core.loop.LogPace;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.LinkView.LinkKind;
import io.letomq.core.session.Broker;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.LocalClient;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Session;
import io.letomq.transport.Transport;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Moves a {@link Route}'s messages over one connection after another, each once and in order, while
 * this broker is live. It may be used from any thread.
 */
public final class BrokerLink {
  static final String PROTOCOL = "link";

  private static final long BACKLOG_PERIOD_MS = 1_000;

  final Broker broker;
  final Route route;
  final int window;

  /** Each dead letter has its reason with it, and there may be thousands. */
  final LogPace deadLetterWarnings = new LogPace(Duration.ofMinutes(1), System::nanoTime);

  private final boolean pulls;
  private final @Nullable UUID expectedNode;
  private final Dialer dialer;
  private final AtomicLong forwarded = new AtomicLong();
  private volatile long backlog;

  // The loop's side.
  private @Nullable Connection watcher;
  private boolean refused;

  /**
   * @param label starts its lines in the log
   * @param pulls whether the queue is the other broker's, in which case the route must have an
   *     address
   * @param expectedNode the only one that it may link to, if there is such a one
   */
  public BrokerLink(
      Transport transport,
      Broker broker,
      String label,
      Route route,
      Remote remote,
      boolean pulls,
      @Nullable UUID expectedNode) {
    this.pulls = pulls;
    this.expectedNode = expectedNode;
    this.broker = broker;
    this.route = route;
    window = remote.settings().get(LinkSettings.WINDOW);
    String containerId =
        "leto-" + UUID.nameUUIDFromBytes((broker.nodeId() + route.name()).getBytes(UTF_8));
    // A dead connection may still hold pulled messages, which a new one must not overtake.
    dialer = new Dialer(transport, label, containerId, pulls, remote, this::connected, () -> {});
  }

  public void start() {
    dialer.start();
    if (!pulls) dialer.loop().execute(this::startWatching);
  }

  /**
   * As operators see it, counting also what earlier links have forwarded. Its backlog is up to a
   * second old.
   */
  public LinkView view(LinkKind kind, String name, long forwardedEarlier) {
    return dialer.view(kind, name, backlog, forwardedEarlier + forwarded());
  }

  public long forwarded() {
    return forwarded.get();
  }

  /** Completes once it has let go of the queue and the connection. */
  public CompletableFuture<Void> close() {
    return dialer.close().thenRunAsync(this::stopWatching, dialer.loop());
  }

  /** The same for as long as this broker has its store. */
  String linkName() {
    return broker.nodeId() + "/" + route.name();
  }

  /**
   * Whether the last message was refused. Then connecting is no success yet, and one message is
   * enough to try with.
   */
  boolean isProbing() {
    return refused;
  }

  void onRefused() {
    refused = true;
  }

  void onUnblocked(LinkConnection connection) {
    refused = false;
    connection.working();
  }

  void onMoved(LinkConnection connection) {
    forwarded.incrementAndGet();
    onUnblocked(connection);
  }

  private void startWatching() {
    Client client = new LocalClient(dialer.loop(), PROTOCOL, route.name(), () -> watcher = null);
    watcher = broker.connectAsBroker(client);
    watch(watcher.openSession());
  }

  private void watch(Session session) {
    if (watcher == null) return;
    session
        .queryQueue(route.queue())
        .thenAccept(
            found -> {
              backlog = found.map(QueueInfo::depth).orElse(0L);
              dialer
                  .loop()
                  .schedule(() -> watch(session), BACKLOG_PERIOD_MS, TimeUnit.MILLISECONDS);
            });
  }

  private void stopWatching() {
    if (watcher != null) watcher.close(true);
    watcher = null;
  }

  private void connected(LinkConnection connection) {
    if (expectedNode != null && !expectedNode.toString().equals(connection.farId()))
      connection.fail("The node there is %s, not %s.".formatted(connection.farId(), expectedNode));
    else if (route.address() == null && !connection.isLeto())
      connection.fail("The broker there is not a Leto.");
    else
      connection.carry(
          pulls ? new ReceivingSession(connection, this) : new SendingSession(connection, this));
  }
}
