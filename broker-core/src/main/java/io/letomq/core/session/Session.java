package io.letomq.core.session;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An ordered stream of one client's work. See {@link Broker} for the rules on threads and futures.
 */
public interface Session extends Scope {
  /**
   * Readies a producer: checks that the user may send there, and makes the destination on demand.
   * Returns it with its routing type.
   */
  CompletableFuture<Destination> openTarget(Destination destination);

  /**
   * Opens the receiving end of a link from another broker, and shuts out an earlier one of that
   * name and target.
   *
   * @param target readied as by {@link #openTarget}; null if each message has its own
   */
  CompletableFuture<Inlet> openInlet(String link, @Nullable Destination target);

  /**
   * For a protocol that holds producers back with credit. Completes, ahead of earlier calls, once
   * the address is not full under BLOCK. This session may then send so many more bytes to it, even
   * if it fills up meanwhile.
   */
  CompletableFuture<Void> reserveRoom(String address, long bytes);

  /** Starts a large message for this destination. */
  Upload upload(Destination destination);

  /** Starts a consumer, with no credit. Its queue is made on demand. */
  CompletableFuture<Consumer> consume(ConsumerSpec spec, Receiver receiver);

  /**
   * Begins a local transaction at once.
   *
   * @throws BrokerException LIMIT_EXCEEDED
   */
  Transaction begin();

  /** This session's part in XA transactions. */
  XaSession xa();

  /** Describes an address, existing or not. Of {@code address::queue} it takes the address. */
  CompletableFuture<AddressInfo> queryAddress(String name);

  /**
   * Whether the user has a permission on an address. For a wildcard, on every address that it
   * matches.
   */
  CompletableFuture<Boolean> isPermitted(Permission permission, String address);

  /** Describes a queue. Of {@code address::queue} it takes the queue. */
  CompletableFuture<Optional<QueueInfo>> queryQueue(String name);

  /** Makes an address, or adds routing types to the one that exists. */
  CompletableFuture<Void> createAddress(
      String name, Set<RoutingType> routingTypes, boolean onDemand);

  /** Makes a queue, and its address if need be, or fails with QUEUE_EXISTS. */
  CompletableFuture<Void> createQueue(QueueSpec spec);

  /**
   * Makes the queue that a consumer of the destination would make on demand, but with this lifetime
   * and these settings. Does nothing if that queue exists, or for a topic.
   */
  CompletableFuture<Void> declareQueue(
      Destination destination, Lifetime lifetime, Settings settings);

  /** Deletes a queue with its messages, or fails with NO_SUCH_QUEUE or QUEUE_IN_USE. */
  CompletableFuture<Void> deleteQueue(String name);

  /**
   * Makes a temporary queue or topic with a fresh name. It ends with the connection, which alone
   * may consume from it.
   */
  CompletableFuture<Destination> createTemporary(RoutingType routingType);

  /** The same with a name that the client chose. Fails with QUEUE_EXISTS if an address has it. */
  CompletableFuture<Destination> createTemporary(RoutingType routingType, String name);

  /** Deletes a temporary queue or topic of this connection. */
  CompletableFuture<Void> deleteTemporary(String name);

  /**
   * Changes the protocol's own records, which are never in one of the {@link RecordSpaces}. To do
   * so together with sends and acknowledgements, use a transaction.
   */
  CompletableFuture<Void> write(List<Change.ToRecord> changes);

  /**
   * Deletes those records whose keys pass the test. It runs on the broker's thread, so that nothing
   * is written between the test and the deletion, and must neither wait nor throw.
   */
  CompletableFuture<Void> deleteRecords(String space, List<String> keys, Predicate<String> test);

  /** As {@link StorageManager#readRecords}, after all earlier writes. */
  CompletableFuture<List<StoredRecord>> readRecords(String space, String afterKey, int maxCount);

  /**
   * Reads a protocol's own state on the broker's thread, right after the calls before it. The
   * reader must neither wait nor throw.
   */
  <T> CompletableFuture<T> observe(Supplier<T> reader);

  /**
   * For a protocol whose connection ends at its first error. Once a send is refused, no later send,
   * acknowledgement or commit takes effect, and the session can only be closed.
   */
  void stopAtRefusedSend();

  /** Completes once it is carried out, which later calls do not wait for. */
  CompletableFuture<Void> manageSchedules(ScheduleRequest request);

  /** Completes once the acknowledgements so far are durable. */
  CompletableFuture<Void> sync();

  /** Rolls back its open transactions and closes its consumers, in order. */
  CompletableFuture<Void> close();
}
