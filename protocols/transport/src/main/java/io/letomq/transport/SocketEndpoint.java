package io.letomq.transport;

import static java.util.Objects.requireNonNull;

import io.letomq.core.loop.Loop;
import io.letomq.core.security.Credentials;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.Settings;
import io.letomq.transport.memory.InputMeter;
import io.letomq.transport.memory.OutputMeter;
import io.letomq.transport.proxy.RemoteAddress;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One accepted socket, from its handshake through its logins to its end. */
final class SocketEndpoint implements Endpoint {
  private static final Logger LOG = LoggerFactory.getLogger(SocketEndpoint.class);
  private static final Loop.Timer NO_TIMER = () -> {};

  private final Channel channel;
  private final Loop loop;
  private final Broker broker;
  private final Acceptor acceptor;
  private final PreLoginLimits preLogin;
  private final long maxBytesBeforeLogin;
  private final ReadGate gate;
  private final InputMeter input;
  private final OutputMeter output;
  private final List<Connection> connections = new ArrayList<>(1);
  private String protocol = "";
  private boolean textual;
  private boolean foreignPage;
  private long bytesBeforeLogin;
  private boolean beforeLogin = true;
  private int loginsPending;

  private boolean closed;
  private boolean heldByProtocol;
  private Loop.Timer handshakeTimer = NO_TIMER;
  private Loop.Timer silenceTimer = NO_TIMER;

  /** The connection counts against the pre-login limits until its first login or its end. */
  SocketEndpoint(
      Channel channel, Loop loop, Broker broker, Acceptor acceptor, PreLoginLimits preLogin) {
    this.preLogin = preLogin;
    channel.closeFuture().addListener(ended -> leavePreLogin());
    this.channel = channel;
    this.loop = loop;
    this.broker = broker;
    this.acceptor = acceptor;
    this.gate = new ReadGate(this, channel, loop, broker.memory());
    this.input = new InputMeter(channel, broker.memory(), gate::hold);
    this.output = new OutputMeter(channel, broker.memory());
    channel.pipeline().addLast(gate, input);
    this.maxBytesBeforeLogin =
        AcceptorSettings.sizeLimit(
            acceptor.settings(), AcceptorSettings.MAX_BYTES_BEFORE_LOGIN, Long.MAX_VALUE);
    long timeoutMs = acceptor.settings().get(AcceptorSettings.HANDSHAKE_TIMEOUT);
    if (timeoutMs > 0) {
      handshakeTimer =
          loop.schedule(() -> drop("did not log in within the handshake-timeout"), timeoutMs);
    }
  }

  @Override
  public Channel channel() {
    return channel;
  }

  @Override
  public Settings settings() {
    return acceptor.settings();
  }

  @Override
  public Limits limits() {
    return broker.config().limits();
  }

  @Override
  public String advertisedAddress() {
    InetSocketAddress listening = (InetSocketAddress) channel.parent().localAddress();
    boolean configurationKnows =
        !settings().get(AcceptorSettings.ADVERTISE).isEmpty()
            || (!listening.getAddress().isAnyLocalAddress() && acceptor.address().getPort() != 0);
    return configurationKnows
        ? acceptor.advertisedAddress()
        : NetUtil.toSocketAddressString((InetSocketAddress) channel.localAddress());
  }

  @Override
  public void holdReading(boolean held) {
    if (heldByProtocol != held) {
      heldByProtocol = held;
      gate.hold(held);
    }
  }

  @Override
  public boolean hasClientCertificate() {
    return !foreignPage && certifiedUser().isPresent();
  }

  private Optional<String> certifiedUser() {
    Settings tls = acceptor.tls();
    return tls != null && tls.get(TlsSettings.CERTIFICATE_LOGIN)
        ? Tls.certifiedUser(channel)
        : Optional.empty();
  }

  @Override
  public CompletableFuture<Connection> login(Credentials credentials, Listener listener) {
    var result = new CompletableFuture<Connection>();
    boolean anonymous = credentials instanceof Credentials.Anonymous;
    if (anonymous && foreignPage) {
      // The browser would lend the page its place on the network, and its certificate too.
      var refusal =
          new BrokerException(
              BrokerException.Reason.LOGIN_FAILED,
              "A page from another origin must log in with a password, or be listed in the acceptor's web-socket-origins.");
      loop.execute(
          () -> {
            result.completeExceptionally(refusal);
            listener.beforeFlush();
            channel.flush();
          });
      return result;
    }
    Credentials offered =
        anonymous
            ? certifiedUser().<Credentials>map(Credentials.Certificate::new).orElse(credentials)
            : credentials;
    loginsPending++;
    gate.hold(true);
    broker
        .connect(offered, new Login(listener))
        .whenComplete((connection, failure) -> loginEnded(result, connection, failure));
    return result;
  }

  @Override
  public long closeWhenSilentFor(long timeoutMs, Runnable sayGoodbye) {
    Settings brokerSettings = broker.config().settings();
    long overrideMs = brokerSettings.get(BrokerSettings.CONNECTION_TTL_OVERRIDE);
    long limitMs = overrideMs > 0 ? overrideMs : timeoutMs;
    silenceTimer.cancel();
    if (limitMs > 0 && channel.isActive()) {
      long intervalMs = brokerSettings.get(BrokerSettings.CONNECTION_TTL_CHECK_INTERVAL);
      checkSilenceAfter(limitMs, limitMs, intervalMs > 0 ? intervalMs : limitMs, sayGoodbye);
    }
    return limitMs;
  }

  void speak(Protocol detected, Protocol.Service service) {
    protocol = detected.name();
    textual = detected.isTextual();
    channel.pipeline().addLast(output);
    service.accept(this);
  }

  boolean speaksText() {
    return textual;
  }

  void comesFromForeignPage() {
    foreignPage = true;
  }

  void received(int bytes) {
    if (!beforeLogin || loginsPending > 0) return;
    bytesBeforeLogin += bytes;
    if (!preLogin.received(bytes, bytesBeforeLogin)) {
      drop("sent much before login, while many others did too");
    } else if (bytesBeforeLogin > maxBytesBeforeLogin) {
      drop("sent more than max-bytes-before-login");
    }
  }

  void socketClosed() {
    closed = true;
    handshakeTimer.cancel();
    silenceTimer.cancel();
    connections.forEach(connection -> connection.close(false));
    connections.clear();
  }

  private void leavePreLogin() {
    if (beforeLogin) preLogin.leave(bytesBeforeLogin);
    beforeLogin = false;
  }

  private void loginEnded(
      CompletableFuture<Connection> result,
      @Nullable Connection connection,
      @Nullable Throwable failure) {
    loginsPending--;
    gate.hold(false);
    if (connection == null) {
      result.completeExceptionally(requireNonNull(failure));
    } else if (!closed) {
      leavePreLogin();
      input.start();
      handshakeTimer.cancel();
      connections.add(connection);
      result.complete(connection);
    } else {
      connection.close(false);
      result.completeExceptionally(
          new BrokerException(
              BrokerException.Reason.CLOSED, "The client left before its login ended."));
    }
  }

  private void checkSilenceAfter(long leftMs, long limitMs, long intervalMs, Runnable sayGoodbye) {
    silenceTimer =
        loop.schedule(
            () -> {
              long silentMs = gate.silentMs();
              if (silentMs < limitMs) {
                checkSilenceAfter(limitMs - silentMs, limitMs, intervalMs, sayGoodbye);
              } else {
                LOG.info(
                    "Closing the {} connection from {}, which was silent for {} ms",
                    protocol,
                    remoteAddress(),
                    silentMs);
                sayGoodbye.run();
                closeAfterWrites();
              }
            },
            Math.min(leftMs, intervalMs));
  }

  private void drop(String reason) {
    LOG.debug("Closing the connection from {}, which {}", remoteAddress(), reason);
    channel.close();
  }

  /** The broker's view of one login on this socket. */
  private final class Login implements Client {
    private final Listener listener;
    private final String remoteAddress = RemoteAddress.of(channel);
    private boolean paused;

    Login(Listener listener) {
      this.listener = listener;
    }

    @Override
    public Executor executor() {
      return loop;
    }

    @Override
    public String protocol() {
      return protocol;
    }

    @Override
    public String remoteAddress() {
      return remoteAddress;
    }

    @Override
    public void flush() {
      listener.beforeFlush();
      channel.flush();
    }

    @Override
    public void pauseReading(boolean pause) {
      if (paused != pause) {
        paused = pause;
        gate.hold(pause);
      }
    }

    @Override
    public void gathered(long change) {
      InputMeter.gathered(channel, change);
    }

    @Override
    public long writtenBytes() {
      return output.writtenBytes();
    }

    @Override
    public void topologyChanged() {
      listener.topologyChanged();
    }

    @Override
    public void disconnected(BrokerException reason) {
      Channel port = channel.parent();
      if (reason.reason() == BrokerException.Reason.SHUTTING_DOWN && port.isOpen()) {
        // Clients dial again at once. One that this port still took would be cut off a second
        // time, and a Core client then waits out its callTimeout before it tries the standby.
        port.closeFuture().addListener(closed -> loop.execute(() -> sayGoodbye(reason)));
        port.close();
      } else sayGoodbye(reason);
    }

    private void sayGoodbye(BrokerException reason) {
      listener.disconnected(reason);
      listener.beforeFlush();
      closeAfterWrites();
    }
  }
}
