package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.cluster.ClusterService;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.GuardedLoop;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.connection.LoginWatch;
import io.letomq.core.internal.history.MessageHistory;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.internal.transaction.PreparedBranches;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.Management;
import io.letomq.core.management.MonitoringSettings;
import io.letomq.core.management.MqttDirectory;
import io.letomq.core.management.Operator;
import io.letomq.core.message.LargeBody;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.Setting;
import io.letomq.core.store.Recovered;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all operators share: the parts that do the work, and the way to the loop and back. */
public final class ManagementService {
  final Topology topology;
  final Access access;
  final Destinations destinations;
  private final CommitBatcher log;
  private final MemoryBudget budget;
  final Intake intake;
  final AdminViews views;
  final AdminChanges changes;
  final Jobs jobs;
  final MessageHistory messageHistory;
  final Replays replays;

  final QueueBrowser browser = new QueueBrowser();
  final CounterSamples history;
  final StoredUsers users;
  final LoginWatch logins;
  final ClusterService cluster;
  private final List<Supplier<List<LinkView>>> links = new CopyOnWriteArrayList<>();
  final GuardedLoop loop;

  /** Used by every caller's thread. */
  private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;
  private volatile @Nullable MqttDirectory mqtt;

  public ManagementService(
      GuardedLoop loop,
      Broker broker,
      QueueContext context,
      Topology topology,
      Access access,
      Destinations destinations,
      DivertTable diverts,
      DuplicateIds duplicateIds,
      Intake intake,
      FlowControl flow,
      Connections connections,
      PreparedBranches prepared,
      ClusterService cluster,
      MessageHistory messageHistory) {
    this.messageHistory = messageHistory;

    this.cluster = cluster;
    this.loop = loop;
    this.topology = topology;
    this.access = access;
    this.intake = intake;
    this.destinations = destinations;
    log = context.log();
    budget = context.budget();
    views =
        new AdminViews(
            broker, context, topology, diverts, flow, connections, prepared, loop.nowMs());
    changes =
        new AdminChanges(
            topology, destinations, diverts, duplicateIds, intake, connections, prepared, views);
    logins = connections.logins;
    JobAction action = new JobAction(topology, intake, flow, new Retry(topology, diverts, intake));
    jobs = new Jobs(context, destinations, action);
    replays = new Replays(context, messageHistory, destinations, jobs, action);
    history = new CounterSamples(topology, views, budget);
    users = new StoredUsers(log);
  }

  /** Reads what must be known before the first request. */
  public CompletableFuture<?> load(Recovered recovered) {
    return replays.load(recovered);
  }

  /** On the loop, once the store has been recovered. */
  public void start(Recovered recovered) {
    users.load(recovered);
    replays.resume();

    MemoryMonitor monitor = new MemoryMonitor(views, budget);
    loop.repeat(() -> MemoryMonitor.WAIT_PERIOD_MS, monitor::checkWaits);
    repeat(MonitoringSettings.MESSAGE_COUNTER_SAMPLE_PERIOD, history::sample);
    repeat(MonitoringSettings.SERVER_DUMP_INTERVAL, monitor::dump);
    repeat(MonitoringSettings.MEMORY_MEASURE_INTERVAL, monitor::checkHeap);
  }

  /**
   * The service as one operator may use it.
   *
   * @param operator null for the broker itself, which needs no permission
   */
  public Management forOperator(@Nullable Operator operator) {
    return new OperatorManagement(this, operator);
  }

  public void showLinks(Supplier<List<LinkView>> more) {
    links.add(more);
  }

  public void showMqtt(MqttDirectory directory) {
    mqtt = directory;
  }

  <T> CompletableFuture<T> askMqtt(Function<MqttDirectory, CompletableFuture<T>> request) {
    MqttDirectory directory = mqtt;
    if (directory == null) throw AdminChanges.notFound("No acceptor of this node speaks MQTT now.");
    return backOnLoop(request.apply(directory));
  }

  <T> CompletableFuture<T> backOnLoop(CompletableFuture<T> work) {
    return work.whenCompleteAsync((result, failure) -> {}, loop);
  }

  List<LinkView> links() {
    return links.stream().flatMap(source -> source.get().stream()).toList();
  }

  /** Fails every request under way, since a halted loop would never answer it. */
  public void close() {
    closed = true;
    unanswered.forEach(ManagementService::abandon);
  }

  /** Runs a request on the loop. It answers, now or later, or throws its refusal. */
  @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
  <T> CompletableFuture<T> onLoop(Supplier<CompletableFuture<T>> request) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    unanswered.add(answer);
    answer.whenComplete((result, failure) -> unanswered.remove(answer));
    if (closed) abandon(answer);
    else
      loop.execute(
          () -> {
            try {
              request
                  .get()
                  .whenComplete(
                      (result, failure) -> {
                        if (failure == null) answer.complete(result);
                        else answer.completeExceptionally(failure);
                      });
            } catch (BrokerException refusal) {
              answer.completeExceptionally(refusal);
            }
          });
    return answer;
  }

  /** On the loop: gives the result once all changes so far are durable. */
  <T> CompletableFuture<T> whenDurable(T result) {
    CompletableFuture<T> durable = new CompletableFuture<>();
    log.afterDurable(() -> durable.complete(result));
    return durable;
  }

  /** Answers with empty if the body is gone. */
  CompletableFuture<Optional<byte[]>> readChunk(LargeBody body, int index) {
    CompletableFuture<Optional<byte[]>> chunk = new CompletableFuture<>();
    budget.whenRoom(
        MemoryUse.READS, () -> log.await(log.store().readChunk(body.id(), index), chunk::complete));
    return chunk;
  }

  private void repeat(Setting<Long> period, Runnable task) {
    loop.repeat(() -> topology.rules().get(period), task);
  }

  private static void abandon(CompletableFuture<?> answer) {
    answer.completeExceptionally(
        new BrokerException(
            Reason.SHUTTING_DOWN,
            "This node has stopped serving, so a change may or may not have been made. Look again on the live node."));
  }
}
