package io.letomq.coreprotocol.internal;

import io.letomq.core.security.Credentials;
import io.letomq.core.session.BrokerException;
import io.letomq.coreprotocol.internal.request.SessionRequest;
import io.letomq.coreprotocol.internal.session.ClientNames;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionHost;
import io.letomq.coreprotocol.internal.session.UserLogin;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.CoreSettings;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Prefixes;
import io.letomq.transport.body.UnfinishedSends;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's socket. Until a login has succeeded it knows only the handshake, the ping and the
 * creation of a session; anything else ends it.
 */
final class CoreConnection implements FrameInput.Reader, Endpoint.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(CoreConnection.class);

  private static final long DEFAULT_TTL_MS = 60_000;
  private static final long MIN_KEEP_ALIVE_PERIOD_MS = 100;
  private static final int MAX_FAILED_LOGINS = 5;
  private static final int MAX_USERS = 100;

  /** Of the packets that sessions have put off, at which the socket is no longer read. */
  private static final long MAX_HELD_BYTES = 1024 * 1024;

  final CoreService service;
  final SessionHost host;
  final FrameInput input;
  private final FrameDecoder decoder;
  private final Endpoint endpoint;
  private final FrameWriter writer;
  private final TopologyAnnouncer topology;
  private final Map<Credentials, UserLogin> logins = new HashMap<>();
  private final Long2ObjectMap<CoreSession> sessions = new Long2ObjectOpenHashMap<>();
  private @Nullable Version version;
  private @Nullable ScheduledFuture<?> keepAlive;
  private long maxFrameBytes;
  private long ttlMs;
  private long heldBytes;
  private int failedLogins;
  private boolean loggingIn;
  private boolean loggedIn;
  private boolean triedToReattach;
  private boolean ended;

  CoreConnection(CoreService service, Endpoint endpoint, Greeting greeting) {
    this.service = service;
    this.endpoint = endpoint;
    this.input = new FrameInput(endpoint, this);
    this.decoder = new FrameDecoder(greeting, this::receive);
    this.writer = new FrameWriter(endpoint.channel());
    this.topology = new TopologyAnnouncer(service, endpoint, writer);
    var names = new ClientNames(Prefixes.of(endpoint.settings()));
    var unfinished = new UnfinishedSends(endpoint.channel(), endpoint.limits().unfinishedSize());
    this.host = new SessionHost(endpoint, writer, names, unfinished, this::abandon);
    this.maxFrameBytes = endpoint.limits().frameSizeBeforeLogin().most();
    expireAfter(DEFAULT_TTL_MS);
  }

  @Override
  public boolean read(ByteBuf in) {
    try {
      return decoder.next(in, maxFrameBytes);
    } catch (ProtocolViolation violation) {
      abandon(String.valueOf(violation.getMessage()));
    } catch (IndexOutOfBoundsException cutShort) {
      abandon("a packet ends before its last field");
    }
    return false;
  }

  private void receive(byte type, long channelId, ByteBuf in) {
    CoreSession session = sessions.get(channelId);
    if (session != null) session.receive(type, in);
    else if (channelId == CorePacket.PING_CHANNEL) onPingChannel(type, in);
    else if (channelId == CorePacket.LOGIN_CHANNEL) onLoginChannel(type, in);
    // A client's threads may still send credit for a session that one of them has just closed.
    else if (!loggedIn || channelId < CorePacket.FIRST_SESSION_CHANNEL)
      throw unexpected(type, channelId);
  }

  void abandon(String reason) {
    if (ended) return;
    String peer = endpoint.remoteAddress();
    if (loggedIn) LOG.warn("Closing the Core connection from {}: {}", peer, reason);
    else LOG.debug("Closing the Core connection from {}: {}", peer, reason);
    writer.finishBurst();
    end();
    endpoint.closeAfterWrites();
  }

  @Override
  public void writable() {
    writer.resume();
    List.copyOf(sessions.values()).forEach(session -> session.consumers.writable());
  }

  @Override
  public void socketClosed() {
    writer.resume();
    end();
  }

  @Override
  public void beforeFlush() {
    writer.finishBurst();
  }

  @Override
  public void topologyChanged() {
    if (version != null && loggedIn && !ended) topology.announceOthers(version);
  }

  @Override
  public void disconnected(BrokerException reason) {
    if (version != null && !ended) {
      if (reason.reason() == BrokerException.Reason.SLOW_CONSUMER) {
        sessions.values().forEach(CoreSession::forbidReconnecting);
      }
      topology.sayGoodbye(version);
    }
    // One user's removal ends the socket. That is no fault of what its other users hold.
    if (reason.reason() == BrokerException.Reason.NOT_PERMITTED)
      logins.values().forEach(login -> login.close(true));
    end();
  }

  void forget(long channelId) {
    sessions.remove(channelId);
  }

  void heldBytesChanged(long change) {
    heldBytes += change;
    endpoint.holdReading(heldBytes > MAX_HELD_BYTES);
  }

  private void end() {
    if (ended) return;
    ended = true;
    input.ignore();
    if (keepAlive != null) keepAlive.cancel(false);
    sessions.values().forEach(CoreSession::discard);
    sessions.clear();
    logins.values().forEach(login -> login.close(false));
  }

  private void onPingChannel(byte type, ByteBuf in) {
    if (type == CorePacket.PING) {
      expireAfter(in.readLong());
      ping();
    } else if (type == CorePacket.SUBSCRIBE) {
      if (in.readBoolean())
        throw new ProtocolViolation("an Artemis or HornetQ broker cannot join this one's cluster");
      Version agreed = agreeOn(in.readInt());
      topology.announceAlone(agreed);
      if (loggedIn) topology.announceOthers(agreed);
    } else throw unexpected(type, CorePacket.PING_CHANNEL);
  }

  private void onLoginChannel(byte type, ByteBuf in) {
    switch (type) {
      case CorePacket.CONNECT -> goAhead(in);
      case CorePacket.CREATE_SESSION, CorePacket.CREATE_SESSION_V2 ->
          createSession(SessionRequest.read(in));
      // The request proves nothing about who sends it. Refused, the client logs in afresh.
      case CorePacket.REATTACH -> {
        triedToReattach = true;
        writer
            .begin(CorePacket.REATTACH_REPLY, CorePacket.LOGIN_CHANNEL)
            .writeInt(-1)
            .writeBoolean(false);
        writer.end();
      }
      default -> throw unexpected(type, CorePacket.LOGIN_CHANNEL);
    }
  }

  /** The first number counts: after a failover a client repeats the one that it was told. */
  private Version agreeOn(int clientVersion) {
    if (version == null) version = Version.agreedWith(clientVersion);
    return version;
  }

  /** Credentials in this packet are left unread, since each session brings them again. */
  private void goAhead(ByteBuf in) {
    CoreTypes.readOptionalText(in); // The node that the client last used.
    ByteBuf out =
        writer.begin(CorePacket.CONNECT_REPLY, CorePacket.LOGIN_CHANNEL).writeBoolean(true);
    if (in.isReadable()) {
      // A block of fields: its 13 bytes hold one, whose key 1 is the version and whose kind 2 an
      // int.
      out.writeInt(13).writeShort(1).writeShort(1).writeByte(2).writeInt(Version.NEWEST);
    }
    writer.end();
  }

  private void createSession(SessionRequest request) {
    Version agreed = agreeOn(request.version());
    if (loggingIn)
      throw new ProtocolViolation("it asked for a session before its last request was answered");
    if (request.channelId() < CorePacket.FIRST_SESSION_CHANNEL
        || sessions.containsKey(request.channelId())) {
      throw new ProtocolViolation(
          "it asked for a session on channel " + request.channelId() + ", which is taken");
    }
    logins.values().removeIf(UserLogin::isClosed);
    UserLogin known = logins.get(request.credentials());
    if (known != null) open(known, request, agreed);
    else if (logins.size() < MAX_USERS) logIn(request, agreed);
    else {
      String reason = "One connection serves at most " + MAX_USERS + " users. Open another.";
      refuseSession(agreed, new CoreRefusal(CoreRefusal.GENERIC, reason));
    }
  }

  private void logIn(SessionRequest request, Version agreed) {
    loggingIn = true;
    endpoint
        .login(request.credentials(), this)
        .whenComplete(
            (connection, failure) -> {
              loggingIn = false;
              if (ended) return;
              if (failure != null) {
                refuseSession(agreed, CoreRefusal.of(failure));
                if (++failedLogins >= MAX_FAILED_LOGINS)
                  abandon("its login failed " + failedLogins + " times");
                return;
              }
              UserLogin login =
                  new UserLogin(connection, service.temporaryOwners, endpoint.channel());
              logins.put(request.credentials(), login);
              if (!loggedIn) admit(agreed);
              open(login, request, agreed);
            });
  }

  private void admit(Version agreed) {
    loggedIn = true;
    maxFrameBytes =
        AcceptorSettings.sizeLimit(
            endpoint.settings(), CoreSettings.MAX_PACKET_SIZE, Integer.MAX_VALUE);
    topology.announceOthers(agreed);
  }

  private void open(UserLogin login, SessionRequest request, Version agreed) {
    try {
      // Artemis's newer clients give no sign that a session is one that they make again.
      boolean mayBeRemade = triedToReattach || !agreed.isHornetQ();
      SessionChannel channel = new SessionChannel(host, request, agreed, mayBeRemade);
      sessions.put(request.channelId(), new CoreSession(this, channel, login, request));
    } catch (BrokerException refused) {
      refuseSession(agreed, CoreRefusal.of(refused));
      return;
    }
    writer.begin(CorePacket.SESSION_CREATED, CorePacket.LOGIN_CHANNEL).writeInt(agreed.number());
    writer.end();
  }

  private void refuseSession(Version agreed, CoreRefusal refusal) {
    refusal.write(writer, CorePacket.LOGIN_CHANNEL, agreed, CorePacket.UNCORRELATED);
  }

  private void expireAfter(long requestedMs) {
    if (requestedMs == ttlMs) return;
    ttlMs = requestedMs;
    endpoint.closeWhenSilentFor(requestedMs, () -> {});
    if (keepAlive != null) keepAlive.cancel(false);
    if (requestedMs <= 0) return;
    long periodMs = Math.max(MIN_KEEP_ALIVE_PERIOD_MS, requestedMs / 3);
    keepAlive =
        endpoint
            .channel()
            .eventLoop()
            .scheduleAtFixedRate(this::pingIfDeaf, periodMs, periodMs, TimeUnit.MILLISECONDS);
  }

  /** While the socket is not read the client's pings go unanswered, and it would give up. */
  private void pingIfDeaf() {
    if (!endpoint.channel().config().isAutoRead() && writer.isWritable()) ping();
  }

  private void ping() {
    writer.begin(CorePacket.PING, CorePacket.PING_CHANNEL).writeLong(ttlMs);
    writer.end();
  }

  private ProtocolViolation unexpected(byte type, long channelId) {
    return new ProtocolViolation(
        "packet type %d has no place on channel %d%s"
            .formatted(type, channelId, loggedIn ? "" : " before login"));
  }
}
