package io.letomq.core.session;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.cluster.Cluster;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerConfig;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * A live broker, as protocols see it.
 *
 * <p><b>Threads.</b> A connection and all that it hands out belong to its {@link
 * Client#executor()}: call them only there. Calls return at once and take effect in the order made.
 * Futures complete, and callbacks run, on that executor too, never within the call, and in bursts
 * that end with {@link Client#flush()}.
 *
 * <p><b>Futures</b> complete once the effect, and everything asked of the session before it, is
 * durable. They complete in the order of the calls, refusals included, except that others overtake
 * sends and commits that wait for room. They fail only with {@link BrokerException}, unwrapped, and
 * then nothing has happened. When the outcome is unknown, as when the store is lost, a future never
 * completes and the client is disconnected instead.
 *
 * <p>A send within a transaction, and the steps of an XA branch from its start to its end, keep
 * that order but say nothing of what is durable. So they do not wait for other clients' commits.
 */
public interface Broker {
  String MANAGEMENT_ADDRESS = "activemq.management";
  String NOTIFICATION_ADDRESS = "activemq.notifications";

  /** The address, and the queue, in which repeating messages wait. No client can use it. */
  String SCHEDULES = "$.schedules";

  /** Logs a client in. May be called from any thread. */
  CompletableFuture<Connection> connect(Credentials credentials, Client client);

  /**
   * Acts for a user who logged in earlier, as when a will is published, with the rights that the
   * user has now. Limits on connections do not apply.
   */
  Connection connectAs(User user, Client client);

  /**
   * For a protocol's own housekeeping. It needs no permission, and is neither listed nor announced.
   */
  Connection connectAsBroker(Client client);

  /** Belongs to the store, so the nodes of an HA pair share it. */
  UUID nodeId();

  /** The host:port at which clients are told to reach this node, or empty. */
  String advertisedAddress();

  /** The advertised host:port of each standby. Tell them only to a client that has logged in. */
  List<String> standbys();

  /** This broker's place in its cluster. One that is in none has no members. */
  Cluster cluster();

  /** What a protocol charges its buffers to. */
  MemoryBudget memory();

  /** The configuration now in force. */
  BrokerConfig config();
}
