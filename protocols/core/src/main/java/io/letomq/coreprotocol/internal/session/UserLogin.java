package io.letomq.coreprotocol.internal.session;

import io.letomq.core.session.Connection;
import io.letomq.core.session.Session;
import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One user's connection to the broker, shared by that user's sessions on a socket. */
public final class UserLogin {

  private final Connection connection;
  private final String user;
  private final Map<String, UserLogin> temporaryOwners;
  private final Channel channel;
  private final Set<String> temporaryQueues = new HashSet<>();
  private @Nullable String clientId;
  private int sessions;
  private boolean jms;
  private boolean closed;

  public UserLogin(Connection connection, Map<String, UserLogin> temporaryOwners, Channel channel) {
    this.connection = connection;
    this.temporaryOwners = temporaryOwners;
    this.user = connection.user().name();
    this.channel = channel;
  }

  public boolean isClosed() {
    return closed;
  }

  public Session openSession() {
    Session session = connection.openSession();
    sessions++;
    return session;
  }

  /**
   * A client id must be free, and temporary queues gone, by the time a JMS connection's close
   * returns, which is before its socket is seen to close. A login of the Core API stays, since its
   * temporary queues outlive sessions.
   */
  public CompletableFuture<Void> sessionClosed() {
    return --sessions == 0 && (jms || clientId != null) ? close(true) : CompletableFuture.allOf();
  }

  /** A JMS connection keeps one session open for as long as it lasts. */
  public void markAsJms() {
    jms = true;
  }

  public CompletableFuture<Void> claimClientId(String id) {
    return connection.claimClientId(id).thenRun(() -> clientId = id);
  }

  /** After a failover clients repeat their id without claiming it, and that must not fail. */
  public void adoptClientId(String id) {
    if (id.equals(clientId)) return;
    clientId = id;
    connection.setClientId(id);
    connection.claimClientId(id);
  }

  public void madeTemporaryQueue(String name) {
    if (closed) return;
    temporaryQueues.add(name);
    temporaryOwners.put(name, this);
  }

  public void deletedQueue(String name) {
    if (temporaryQueues.remove(name)) temporaryOwners.remove(name, this);
  }

  /**
   * A client that has reconnected makes its temporary queues again, perhaps while its old socket
   * still looks alive. This ends that socket, if it is the same user's, so that the name is free.
   */
  public CompletableFuture<Void> displaceOwnerOf(String temporaryQueue) {
    UserLogin other = temporaryOwners.get(temporaryQueue);
    return other == null || other.equals(this) || !other.user.equals(user)
        ? CompletableFuture.allOf()
        : other.evict();
  }

  public CompletableFuture<Void> close(boolean orderly) {
    closed = true;
    return connection
        .close(orderly)
        .whenComplete(
            (done, failure) -> {
              temporaryQueues.forEach(name -> temporaryOwners.remove(name, this));
              temporaryQueues.clear();
            });
  }

  /** Called from another connection's event loop. */
  private CompletableFuture<Void> evict() {
    return CompletableFuture.supplyAsync(() -> close(false), channel.eventLoop())
        .thenCompose(closing -> closing.whenComplete((done, failure) -> channel.close()));
  }
}
