package io.letomq.cluster.internal.link;

import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.LinkView.LinkKind;
import io.letomq.core.settings.Settings;
import io.letomq.transport.Failures;
import io.letomq.transport.Transport;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to another broker open, and waits longer after each failure in a row. */
public final class Dialer {

  private static final long CONNECT_TIMEOUT_MS = 10_000;
  private static final long STOP_WAIT_SECONDS = 5;

  /** Links that lost the same broker do not all come back in the same instant. */
  private static final double JITTER = 0.2;

  /** Looking a name up and reading TLS files both block. */
  private static final ThreadFactory PREPARERS = new DefaultThreadFactory("leto-dialer", true);

  private record Prepared(InetSocketAddress address, @Nullable SslContext tls) {}

  final Remote remote;
  final String containerId;
  final Consumer<LinkConnection> connected;

  /** Whether the other broker should let in only one connection at a time with that id. */
  final boolean sole;

  private final Transport transport;
  private final Runnable disconnected;
  private final EventLoop loop;
  private final LinkErrors errors;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  private volatile URI url;
  private volatile boolean working;
  private int urlIndex;
  private int failuresInARow;
  private @Nullable Future<?> nextAttempt;
  private @Nullable LinkConnection connection;
  private boolean closing;

  /**
   * Opens nothing until it is started.
   *
   * @param label starts its lines in the log, such as "Bridge 'up'"
   * @param connected is given each connection that has logged in, on {@link #loop}
   * @param disconnected runs there when that has ended
   */
  public Dialer(
      Transport transport,
      String label,
      String containerId,
      boolean sole,
      Remote remote,
      Consumer<LinkConnection> connected,
      Runnable disconnected) {
    this.sole = sole;
    this.transport = transport;
    this.containerId = containerId;
    this.remote = remote;
    this.connected = connected;
    this.disconnected = disconnected;
    loop = transport.ioLoops().next();
    errors = new LinkErrors(label, System::nanoTime);
    url = remote.urls().get(0);
  }

  public EventLoop loop() {
    return loop;
  }

  /** May be called from any thread, like {@link #close} and {@link #view}. */
  public void start() {
    loop.execute(this::dial);
  }

  /** Lets the connection finish what it has begun, for a moment at most. */
  public CompletableFuture<Void> close() {
    loop.execute(
        () -> {
          if (closing) return;
          closing = true;
          if (nextAttempt != null) nextAttempt.cancel(false);
          if (connection == null) finish();
          else connection.closeGently();
        });
    return closed.copy();
  }

  /** Waits only so long: a loop that is stuck must not keep the node from stepping down. */
  public static void awaitClosed(CompletableFuture<Void> closing) {
    closing.orTimeout(STOP_WAIT_SECONDS, TimeUnit.SECONDS).exceptionally(late -> null).join();
  }

  public LinkView view(LinkKind kind, String name, long backlog, long forwarded) {
    return new LinkView(
        kind,
        name,
        url.toString(),
        working,
        errors.summary(),
        backlog,
        forwarded,
        null,
        null,
        null);
  }

  void working() {
    if (working) return;
    working = true;
    failuresInARow = 0;
    errors.works(url);
  }

  void ended(boolean wasOpen, String why) {
    connection = null;
    working = false;
    if (wasOpen) disconnected.run();
    if (closing) {
      finish();
      return;
    }
    errors.failed(url, why);
    int urlCount = remote.urls().size();
    urlIndex = (urlIndex + 1) % urlCount;
    // Each URL gets its turn before the wait.
    long delayMs = ++failuresInARow % urlCount == 0 ? delayMs(failuresInARow / urlCount) : 0;
    nextAttempt =
        loop.schedule(
            this::dial, wasOpen ? Math.max(delayMs, delayMs(1)) : delayMs, TimeUnit.MILLISECONDS);
  }

  private long delayMs(int round) {
    Settings settings = remote.settings();
    long firstMs = settings.get(LinkSettings.RETRY_INTERVAL);
    double grownMs =
        firstMs * Math.pow(settings.get(LinkSettings.RETRY_INTERVAL_MULTIPLIER), round - 1);
    double cappedMs =
        Math.min(
            grownMs, (double) Math.max(firstMs, settings.get(LinkSettings.MAX_RETRY_INTERVAL)));
    return (long) (cappedMs * (1 - JITTER * ThreadLocalRandom.current().nextDouble()));
  }

  private void dial() {
    if (closing) return;
    URI next = remote.urls().get(urlIndex);
    url = next;
    CompletableFuture.supplyAsync(() -> prepare(next), task -> PREPARERS.newThread(task).start())
        .whenCompleteAsync(
            (prepared, failure) -> {
              if (closing) return;
              if (failure == null) connect(next, prepared);
              else ended(false, String.valueOf(Failures.unwrap(failure).getMessage()));
            },
            loop);
  }

  /** Anew for each attempt, so that a moved host and renewed certificates are noticed. */
  private Prepared prepare(URI next) {
    var address = new InetSocketAddress(Remote.hostOf(next), Remote.portOf(next));
    if (address.isUnresolved())
      throw new IllegalArgumentException("The host's name is not known. Check the URL.");
    return new Prepared(address, remote.tlsFor(next));
  }

  private void connect(URI next, Prepared prepared) {
    Channel channel = transport.clientChannels().newChannel();
    long idleMs = remote.settings().get(LinkSettings.IDLE_TIMEOUT);
    channel.config().setConnectTimeoutMillis((int) Math.min(idleMs, CONNECT_TIMEOUT_MS));
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    // Ahead of TLS, so that the slow arrival of one record is not taken for silence.
    channel.pipeline().addLast(new IdleStateHandler(idleMs, 0, 0, TimeUnit.MILLISECONDS));
    if (prepared.tls() != null)
      channel
          .pipeline()
          .addLast(
              prepared.tls().newHandler(channel.alloc(), Remote.hostOf(next), Remote.portOf(next)));
    LinkConnection fresh = new LinkConnection(this, next, channel);
    connection = fresh;
    loop.register(channel);
    channel
        .connect(prepared.address())
        .addListener(
            done -> {
              if (!done.isSuccess()) fresh.fail(done.cause());
            });
  }

  @SuppressWarnings("NullAway") // Null is the only value of Void.
  private void finish() {
    closed.complete(null);
  }
}
