package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.stream.Collectors.joining;

import io.letomq.core.security.Credentials;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Connection;
import io.letomq.openwire.internal.wire.CommandDecoder;
import io.letomq.openwire.internal.wire.Incoming;
import io.letomq.openwire.internal.wire.Negotiation;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Failures;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.WireFormatInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's socket: the negotiation, its logins, and the answers to its commands. */
final class OpenWireConnection implements FrameInput.Reader, Endpoint.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(OpenWireConnection.class);
  private static final int MAX_ID_CHARS = 1000;
  private static final long LEAST_KEEP_ALIVE_MS = 100;

  private final OpenWireService service;
  private final Endpoint endpoint;
  private final FrameInput frames;
  private final ClientOutput output;
  private final CommandDecoder decoder;
  private @Nullable Commands commands;
  private OpenWireService.@Nullable Login login;
  private boolean negotiated;
  private boolean failsOver;
  private boolean ended;

  private OpenWireConnection(OpenWireService service, Endpoint endpoint) {
    this.service = service;
    this.endpoint = endpoint;
    frames = new FrameInput(endpoint, this);
    output = new ClientOutput(endpoint.channel());
    decoder = new CommandDecoder(endpoint.limits());
  }

  static void serve(OpenWireService service, Endpoint endpoint) {
    endpoint.channel().pipeline().addLast(new OpenWireConnection(service, endpoint).frames);
  }

  @Override
  public boolean read(ByteBuf in) {
    try {
      Incoming next = decoder.next(in);
      if (next == null) return false;
      if (next instanceof Incoming.Whole whole) run(whole.command());
      else requireNonNull(commands).producers.receive(next);
    } catch (ProtocolViolation violation) {
      LOG.info(
          "Closing the OpenWire connection from {}: {}",
          endpoint.remoteAddress(),
          violation.getMessage());
      if (negotiated) output.failed(null, violation);
      end();
    }
    return true;
  }

  private void run(Command command) {
    if (command.isWireFormatInfo() == negotiated)
      throw new ProtocolViolation("a client sends its wire format first, and once");
    if (command instanceof WireFormatInfo offer) negotiate(Negotiation.of(offer));
    else if (command instanceof ConnectionInfo info) logIn(info);
    // It says that the client fails over, as the login will again.
    else if (command instanceof ConnectionControl) output.succeeded(command, null);
    else if (command instanceof KeepAliveInfo) {
      if (command.isResponseRequired()) output.write(new KeepAliveInfo());
    } else if (command.isShutdownInfo()) {
      logOut(true, RemoveInfo.LAST_DELIVERED_UNKNOWN);
      end();
    } else if (command instanceof RemoveInfo remove && remove.getObjectId() instanceof ConnectionId)
      answer(command, logOut(true, remove.getLastDeliveredSequenceId()));
    else requireNonNull(commands).run(command);
  }

  private void answer(Command command, CompletableFuture<?> work) {
    work.whenComplete(
        (result, failure) -> {
          if (failure == null) output.succeeded(command, result);
          else refuse(command, Failures.unwrap(failure));
        });
  }

  private void refuse(@Nullable Command command, Throwable cause) {
    // Hearing nothing, the client asks again on its next connection.
    if (failsOver && isPassing(cause)) end();
    else output.failed(command, cause);
  }

  private static boolean isPassing(Throwable cause) {
    return cause instanceof BrokerException refusal
        && (refusal.reason() == Reason.SHUTTING_DOWN
            || refusal.reason() == Reason.LOGIN_UNAVAILABLE);
  }

  private void negotiate(Negotiation agreed) {
    negotiated = true;
    decoder.speak(agreed.version());
    output.speak(agreed);
    long silenceMs = endpoint.closeWhenSilentFor(agreed.inactivityMs(), () -> {});
    output.write(agreed.answer(silenceMs));
    // An XA resource may ask which broker it has reached before it logs in.
    introduceAs(UUID.randomUUID());
    if (agreed.inactivityMs() <= 0) return;
    long periodMs = Math.max(LEAST_KEEP_ALIVE_MS, Math.min(silenceMs, agreed.inactivityMs()) / 3);
    output.queue.keepAlive(output.encoder().encode(new KeepAliveInfo()), periodMs);
  }

  /**
   * A transaction manager lets connections with the same broker id share a branch. Those that fail
   * over must not: each repeats its own work in its own time, and the branch could commit without
   * some of it.
   */
  private void introduceAs(UUID id) {
    BrokerInfo broker = new BrokerInfo();
    broker.setBrokerId(new BrokerId(id.toString()));
    broker.setBrokerName("leto");
    output.write(broker);
  }

  private void logIn(ConnectionInfo info) {
    if (commands != null) {
      // After a failover a client may both restore its login and repeat it.
      answer(info, allOf());
      return;
    }
    String id = info.getConnectionId() == null ? null : info.getConnectionId().getValue();
    String clientId = requireNonNullElse(info.getClientId(), "");
    if (id == null || id.length() > MAX_ID_CHARS || clientId.length() > MAX_ID_CHARS)
      throw new ProtocolViolation(
          "a connection needs an id, and that and its client id have at most %d characters"
              .formatted(MAX_ID_CHARS));
    failsOver = info.isFaultTolerant();
    String user = requireNonNullElse(info.getUserName(), "");
    String password = requireNonNullElse(info.getPassword(), "");
    frames.hold();
    CompletableFuture<Connection> admitted = endpoint.login(Credentials.of(user, password), this);
    CompletableFuture<Void> established =
        admitted.thenCompose(
            connection -> establish(connection, info, clientId.isEmpty() ? id : clientId));
    answer(info, established);
    established.whenComplete(
        (done, failure) -> {
          // With another client id it may try again.
          if (admitted.isCompletedExceptionally()) end();
          else if (failure != null) admitted.join().close(true);
          frames.resume();
        });
  }

  private CompletableFuture<Void> establish(
      Connection connection, ConnectionInfo info, String clientId) {
    var key =
        new OpenWireService.Login(connection.user().name(), info.getConnectionId().getValue());
    // The broker may not have noticed that the earlier socket is dead, and that holds the client
    // id.
    OpenWireConnection earlier = info.isFailoverReconnect() ? service.connections.get(key) : null;
    return (earlier == null ? allOf() : earlier.giveWayTo(endpoint.channel()))
        .thenCompose(gone -> connection.claimClientId(clientId))
        .thenRun(
            () -> {
              if (ended) return;
              commands =
                  new Commands(
                      new ClientContext(
                          service, endpoint, connection, info, frames, output, this::answer));
              login = key;
              service.connections.put(key, this);
              decoder.setLoggedIn(true);
              if (!failsOver) introduceAs(service.broker.nodeId());
              topologyChanged();
            });
  }

  /** Called on the successor's thread, where the future completes too. */
  private CompletableFuture<Void> giveWayTo(Channel successor) {
    CompletableFuture<Void> gone = new CompletableFuture<>();
    Runnable tell = () -> gone.completeAsync(() -> null, successor.eventLoop());
    endpoint
        .channel()
        .eventLoop()
        .execute(
            () -> {
              logOut(false, RemoveInfo.LAST_DELIVERED_UNKNOWN)
                  .whenComplete((done, failure) -> tell.run());
              end();
            });
    return gone;
  }

  private CompletableFuture<Void> logOut(boolean orderly, long lastDelivered) {
    Commands leaving = commands;
    if (leaving == null) return allOf();
    commands = null;
    decoder.setLoggedIn(false);
    OpenWireService.Login key = requireNonNull(login);
    return leaving
        .close(orderly, lastDelivered)
        .whenComplete((done, failure) -> service.connections.remove(key, this));
  }

  /** A client with a failover: URL adds these to the addresses that it tries. */
  @Override
  public void topologyChanged() {
    List<String> standbys = service.broker.standbys();
    if (commands == null || !failsOver || standbys.isEmpty()) return;
    String scheme = endpoint.channel().pipeline().get(SslHandler.class) == null ? "tcp" : "ssl";
    ConnectionControl control = new ConnectionControl();
    control.setConnectedBrokers(
        Stream.concat(Stream.of(endpoint.advertisedAddress()), standbys.stream())
            .map(address -> scheme + "://" + address)
            .collect(joining(",")));
    output.write(control);
  }

  @Override
  public void disconnected(BrokerException reason) {
    refuse(null, reason);
    end();
  }

  @Override
  public int keptBytes() {
    return decoder.keptBytes();
  }

  @Override
  public void writable() {
    if (commands != null) commands.temporaries.tellPending();
    output.queue.pump();
  }

  @Override
  public void socketClosed() {
    output.queue.close();
  }

  @Override
  public void inputEnded() {
    end();
  }

  private void end() {
    if (ended) return;
    ended = true;
    logOut(false, RemoveInfo.LAST_DELIVERED_UNKNOWN);
    output.queue.close();
    frames.ignore();
    endpoint.closeAfterWrites();
  }
}
