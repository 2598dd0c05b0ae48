package io.letomq.core.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.ScheduleRequests;
import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.transaction.Branches;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.AddressInfo;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Inlet;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.ScheduleRequest;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.Upload;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An ordered stream of one client's work. */
final class ClientSession extends ClientScope implements Session {
  final ClientConnection connection;
  final LoopHandoff handoff;
  final Actor actor;
  final SessionServices services;

  // The client's side.
  final Set<ClientUpload> unfinishedUploads = new LinkedHashSet<>(0);
  int openTransactions;
  private @Nullable ClientXaSession xa;
  private boolean closing;
  private final java.util.function.Consumer<UnsettledEntry> acknowledgeInTurn =
      this::acknowledgeInTurn;

  // The loop's side.
  final Set<ClientConsumer> consumers = new LinkedHashSet<>();
  final Set<PendingTransaction> transactions = new LinkedHashSet<>();
  final Set<ClientUpload> stagedUploads = new LinkedHashSet<>();
  final Branches.Attachment branch;
  final ProducerCredit reservations;
  private final SendOrder line;
  private String name = "";
  private boolean closed;
  private boolean stopsAtRefusedSend;
  private boolean stopped;
  private boolean finished;

  ClientSession(ClientConnection connection) {
    this.connection = connection;
    this.handoff = connection.handoff;
    actor = connection.actor;
    services = connection.broker.services;
    branch = new Branches.Attachment(actor);
    reservations = new ProducerCredit(services.flow(), services.blockedSenders());
    line = new SendOrder(connection);
  }

  @Override
  ClientSession session() {
    return this;
  }

  @Override
  public void acknowledge(Delivery delivery) {
    ((ClientDelivery) delivery).settle(acknowledgeInTurn);
  }

  /** A crash must not keep the acknowledgement of a request and lose the reply sent before it. */
  private void acknowledgeInTurn(UnsettledEntry claim) {
    if (line.letsCallsPass() || claim.isCommitting()) claim.acknowledge();
    // Enlisted at once, or its consumer's close would return it meanwhile.
    else if (claim.enlist())
      line.execute(
          () -> {
            if (stopped) claim.rollBack();
            else claim.commit();
          });
  }

  @Override
  public CompletableFuture<Destination> openTarget(Destination destination) {
    return call(() -> services.intake().open(actor, destination));
  }

  @Override
  public CompletableFuture<Inlet> openInlet(String link, @Nullable Destination target) {
    return call(() -> new ClientInlet(this, link, target));
  }

  @Override
  public CompletableFuture<Void> reserveRoom(String address, long bytes) {
    CompletableFuture<Void> room = new CompletableFuture<>();
    handoff.post(
        () ->
            reservations.request(
                address, bytes, () -> handoff.tell(() -> LoopHandoff.complete(room))));
    return room;
  }

  @Override
  public Upload upload(Destination destination) {
    return new ClientUpload(this, destination);
  }

  @Override
  public CompletableFuture<Consumer> consume(ConsumerSpec spec, Receiver receiver) {
    return call(() -> ClientConsumer.open(this, spec, receiver));
  }

  @Override
  public Transaction begin() {
    connection.transactionQuota.take();
    openTransactions++;
    return new ClientTransaction(this);
  }

  @Override
  public XaSession xa() {
    if (xa == null) xa = new ClientXaSession(this);
    return xa;
  }

  @Override
  public CompletableFuture<AddressInfo> queryAddress(String address) {
    return call(() -> services.queries().address(actor, address));
  }

  @Override
  public CompletableFuture<Boolean> isPermitted(Permission permission, String address) {
    return call(() -> services.queries().permits(actor, permission, address));
  }

  @Override
  public CompletableFuture<Optional<QueueInfo>> queryQueue(String queue) {
    return call(() -> services.queries().queue(actor, queue));
  }

  @Override
  public CompletableFuture<Void> createAddress(
      String address, Set<RoutingType> routingTypes, boolean onDemand) {
    return run(() -> services.destinations().createAddress(actor, address, routingTypes, onDemand));
  }

  @Override
  public CompletableFuture<Void> createQueue(QueueSpec spec) {
    return run(() -> services.destinations().createQueue(actor, spec));
  }

  @Override
  public CompletableFuture<Void> declareQueue(
      Destination destination, Lifetime lifetime, Settings settings) {
    return run(() -> services.sources().declareQueue(actor, destination, lifetime, settings));
  }

  @Override
  public CompletableFuture<Void> deleteQueue(String queue) {
    // It may have waited behind a send until after the session's end.
    return inTurn(
        () -> {
          checkUnfinished();
          checkNotStopped();
          services.destinations().deleteQueue(actor, queue);
        });
  }

  @Override
  public CompletableFuture<Destination> createTemporary(RoutingType routingType) {
    return call(() -> services.destinations().createTemporary(actor, routingType));
  }

  @Override
  public CompletableFuture<Destination> createTemporary(RoutingType routingType, String chosen) {
    return call(() -> services.destinations().createTemporary(actor, routingType, chosen));
  }

  @Override
  public CompletableFuture<Void> deleteTemporary(String destination) {
    return run(() -> services.destinations().deleteTemporary(actor, destination));
  }

  @Override
  public CompletableFuture<Void> write(List<Change.ToRecord> changes) {
    List<Change.ToRecord> copy = List.copyOf(changes);
    return inTurn(
        () -> {
          checkUnfinished();
          copy.forEach(ClientSession::checkStorable);
          copy.forEach(connection.broker.log::add);
        });
  }

  @Override
  public CompletableFuture<Void> deleteRecords(
      String space, List<String> keys, Predicate<String> test) {
    List<Change.DeleteRecord> deletions =
        keys.stream().map(key -> new Change.DeleteRecord(space, key)).toList();
    return run(
        () -> {
          deletions.forEach(ClientSession::checkStorable);
          for (Change.DeleteRecord deletion : deletions) {
            if (test.test(deletion.key())) connection.broker.log.add(deletion);
          }
        });
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    try {
      checkNotTheBrokers(space);
    } catch (BrokerException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
    CompletableFuture<List<StoredRecord>> page = new CompletableFuture<>();
    CommitBatcher log = connection.broker.log;
    handoff.post(
        () ->
            log.readRecords(
                space, afterKey, maxCount, records -> handoff.tell(() -> page.complete(records))));
    return page;
  }

  @Override
  public <T> CompletableFuture<T> observe(Supplier<T> reader) {
    return call(reader);
  }

  @Override
  public void stopAtRefusedSend() {
    handoff.post(() -> stopsAtRefusedSend = true);
  }

  @Override
  public CompletableFuture<Void> manageSchedules(ScheduleRequest request) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    ScheduleRequests schedules = services.schedules();
    run(() -> schedules.run(actor, request, refusal -> handoff.answer(done, 0, refusal)))
        .whenComplete(
            (begun, closed) -> {
              if (closed != null) done.completeExceptionally(closed);
            });
    return done;
  }

  @Override
  public CompletableFuture<Void> sync() {
    return inTurn(() -> {});
  }

  @Override
  public CompletableFuture<Void> close() {
    if (!closing) {
      closing = true;
      List.copyOf(unfinishedUploads).forEach(ClientUpload::abort);
      connection.sessionQuota.giveBack(1);
      connection.transactionQuota.giveBack(openTransactions);
      openTransactions = 0;
    }
    return connection.ending(() -> end(true));
  }

  /**
   * From the client's thread: does something on the loop once nothing stands in its way, or in the
   * way of what came before it.
   *
   * @param bytes what it holds until it is durable
   */
  CompletableFuture<Void> inLine(long bytes, Supplier<BlockReason> obstacle, Runnable request) {
    return inLine(
        new OrderedRequest(handoff, bytes) {
          @Override
          public BlockReason blockReason() {
            return obstacle.get();
          }

          @Override
          boolean run() {
            request.run();
            return true;
          }
        });
  }

  CompletableFuture<Void> inLine(OrderedRequest step) {
    handoff.reserve(step.bytes());
    handoff.post(() -> line.submit(step));
    return step.outcome;
  }

  // The rest is for the loop.

  void joinLine(SendOrder.SendStep step) {
    line.submit(step);
  }

  void opened(boolean connectionClosed) {
    if (connectionClosed) {
      closed = true;
      line.close(this::finish);
      return;
    }
    name = services.destinations().freshName();
    connection.sessions.add(this);
    connection.announce(Notifier.Type.SESSION_CREATED, this::describe);
  }

  void end(boolean orderly) {
    if (closed) return;
    reservations.close();
    closed = true;
    connection.finishing.add(this);
    // Transactions first: their messages were delivered first, and a delay must keep that order.
    line.close(this::finish);
    List.copyOf(consumers).forEach(consumer -> consumer.end(!orderly));
    connection.sessions.remove(this);
    connection.announce(Notifier.Type.SESSION_CLOSED, this::describe);
  }

  /** Once the last of its sends and commits is through. */
  private void finish() {
    finished = true;
    transactions.forEach(PendingTransaction::rollBack);
    transactions.clear();
    services.branches().abandon(branch);
    List.copyOf(stagedUploads).forEach(ClientUpload::drop);
    connection.finished(this);
  }

  void checkUnfinished() {
    if (finished) throw ClientConnection.closed("session");
  }

  boolean isEnding() {
    return closed;
  }

  void sendRefused() {
    stopped = stopsAtRefusedSend;
  }

  boolean isStopped() {
    return stopped;
  }

  void checkNotStopped() {
    if (stopped) throw ClientConnection.closed("session");
  }

  private void checkOpen() {
    if (closed || stopped) throw ClientConnection.closed("session");
  }

  void describe(Map<String, Object> details) {
    connection.describe(details);
    details.put(Notifier.SESSION_NAME, name);
  }

  /** One record that a store refuses would fail everyone in its commit. */
  private static void checkNotTheBrokers(String space) {
    if (RecordSpaces.BROKERS_OWN.contains(space))
      throw new BrokerException(
          Reason.NOT_PERMITTED,
          "The records in '%s' are the broker's own. Use a space of another name."
              .formatted(space));
  }

  static void checkStorable(Change.ToRecord change) {
    if (change instanceof Change.DeleteRecord delete) checkNames(delete.space(), delete.key());
    else if (change instanceof Change.PutRecord put) {
      checkNames(put.record().space(), put.record().key());
      if (put.record().value().length > StoredRecord.MAX_VALUE_BYTES)
        throw new BrokerException(
            Reason.MESSAGE_TOO_LARGE,
            "State that is kept outside queues may have at most %d bytes."
                .formatted(StoredRecord.MAX_VALUE_BYTES));
    }
  }

  private static void checkNames(String space, String key) {
    checkNotTheBrokers(space);
    for (String name : List.of(space, key)) {
      if (name.isEmpty()
          || !Names.isStorable(name)
          || name.getBytes(UTF_8).length > StoredRecord.MAX_KEY_BYTES) {
        throw new BrokerException(
            Reason.INVALID_NAME,
            "A name that is to be stored is empty, holds NUL or is longer than %d bytes. Use a plainer one."
                .formatted(StoredRecord.MAX_KEY_BYTES));
      }
    }
  }

  private <T> CompletableFuture<T> call(Supplier<T> request) {
    return handoff.call(
        line,
        () -> {
          checkOpen();
          return request.get();
        });
  }

  private CompletableFuture<Void> run(Runnable request) {
    return inTurn(
        () -> {
          checkOpen();
          request.run();
        });
  }

  CompletableFuture<Void> inTurn(Runnable request) {
    return handoff.run(line, request);
  }
}
