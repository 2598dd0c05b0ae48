package io.letomq.core.internal.admin;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.management.AddressView;
import io.letomq.core.management.CloseCount;
import io.letomq.core.management.ConnectionView;
import io.letomq.core.management.ConsumerView;
import io.letomq.core.management.DeadLetters;
import io.letomq.core.management.DivertView;
import io.letomq.core.management.ForgottenMemberView;
import io.letomq.core.management.GrantView;
import io.letomq.core.management.HeldMessage;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.Management;
import io.letomq.core.management.MemberView;
import io.letomq.core.management.MessagePage;
import io.letomq.core.management.MqttDirectory;
import io.letomq.core.management.MqttSessionView;
import io.letomq.core.management.MqttSessionView.MqttSessionDetail;
import io.letomq.core.management.Operator;
import io.letomq.core.management.Overview;
import io.letomq.core.management.PreparedView;
import io.letomq.core.management.QueueView;
import io.letomq.core.management.ReplaySpec;
import io.letomq.core.management.RetainedPage;
import io.letomq.core.management.RouteStep;
import io.letomq.core.management.Sample;
import io.letomq.core.management.SearchPage;
import io.letomq.core.management.SearchQuery;
import io.letomq.core.management.SettingView;
import io.letomq.core.management.StoredUser;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks one operator's permissions and audits their changes. The work is done elsewhere. */
final class OperatorManagement implements Management {
  private static final Logger AUDIT = LoggerFactory.getLogger(AUDIT_LOGGER);

  private final ManagementService service;
  private final AdminViews views;
  private final AdminChanges changes;
  private final Actor actor;
  private final String who;

  OperatorManagement(ManagementService service, @Nullable Operator operator) {
    this.service = service;
    views = service.views;
    changes = service.changes;
    actor = operator == null ? Actor.broker() : Actor.of(operator.user(), operator.login());
    who =
        operator == null
            ? "The broker"
            : "User '%s' (%s)".formatted(operator.user().name(), operator.via());
  }

  @Override
  public CompletableFuture<Boolean> mayChange() {
    return look(this::mayChangeAnything);
  }

  @Override
  public CompletableFuture<Boolean> authorize(String what) {
    return change(what, () -> true);
  }

  @Override
  public void stopIfRevoked(CompletableFuture<?> work, Runnable stop) {
    service.loop.execute(
        () -> {
          Runnable unwatch = watch(this::checkMayChange, stop);
          work.whenCompleteAsync((result, failure) -> unwatch.run(), service.loop);
        });
  }

  @Override
  public CompletableFuture<Overview> overview() {
    return look(views::overview);
  }

  @Override
  public CompletableFuture<List<QueueView>> queues() {
    return look(views::queues);
  }

  @Override
  public CompletableFuture<List<QueueView>> deadLetterQueues() {
    return look(() -> views.deadLetterQueues().map(views::of).toList());
  }

  @Override
  public CompletableFuture<QueueView> queue(String name) {
    return look(() -> views.of(existing(name)));
  }

  @Override
  public CompletableFuture<List<AddressView>> addresses() {
    return look(views::addresses);
  }

  @Override
  public CompletableFuture<AddressView> address(String name) {
    return look(() -> AdminViews.of(views.existingAddress(name)));
  }

  @Override
  public CompletableFuture<RouteStep> route(Message message) {
    return look(() -> service.intake.preview(message, service.links()));
  }

  @Override
  public CompletableFuture<List<SettingView>> queueSettings(String queue) {
    return look(() -> SettingOrigins.of(service.topology.rules(), existing(queue)));
  }

  @Override
  public CompletableFuture<List<SettingView>> addressSettings(String address) {
    return look(() -> SettingOrigins.of(service.topology.rules(), Names.check(address)));
  }

  @Override
  public CompletableFuture<List<GrantView>> grants() {
    return look(views::grants);
  }

  @Override
  public CompletableFuture<List<MqttSessionView>> mqttSessions() {
    return askMqtt(this::checkMayLook, MqttDirectory::sessions);
  }

  @Override
  public CompletableFuture<MqttSessionDetail> mqttSession(String clientId) {
    return askMqtt(this::checkMayLook, mqtt -> mqtt.session(clientId));
  }

  @Override
  public CompletableFuture<MqttSessionDetail> endMqttSession(String clientId, long maxMessages) {
    return changeMqtt(
        "end the MQTT session of '" + clientId + "'",
        mqtt ->
            mqtt.endSession(
                clientId,
                queues ->
                    service.onLoop(
                        done ->
                            done.complete(
                                changes.deleteQueues(queues, maxMessages, actor.userName())))));
  }

  @Override
  public CompletableFuture<RetainedPage> retainedMessages(String topicFilter, String after) {
    return askMqtt(this::checkMayLook, mqtt -> mqtt.retained(topicFilter, after));
  }

  @Override
  public CompletableFuture<RetainedPage.Item> clearRetained(String topic, String version) {
    return changeMqtt(
        "clear the retained message of '" + topic + "'",
        mqtt -> mqtt.clearRetained(topic, version));
  }

  @Override
  public CompletableFuture<List<ConnectionView>> connections() {
    return look(views::connections);
  }

  @Override
  public CompletableFuture<List<ConsumerView>> consumers() {
    return look(views::consumers);
  }

  @Override
  public CompletableFuture<List<DivertView>> diverts() {
    return look(views::diverts);
  }

  @Override
  public CompletableFuture<List<MemberView>> members() {
    return look(service.cluster::views);
  }

  @Override
  public CompletableFuture<List<LinkView>> links() {
    return look(service::links);
  }

  @Override
  public CompletableFuture<ForgottenMemberView> forgetMember(String idOrName, long maxMessages) {
    return change(
            "forget member '" + idOrName + "'",
            () -> {
              for (MemberView member : service.cluster.views()) {
                if (member.id().equalsIgnoreCase(idOrName) || member.name().equals(idOrName))
                  AdminChanges.checkAtMost(member.backlog(), maxMessages);
              }
              return service.cluster.forget(idOrName);
            })
        .thenCompose(forgotten -> forgotten);
  }

  @Override
  public CompletableFuture<List<PreparedView>> preparedTransactions() {
    return look(views::preparedTransactions);
  }

  @Override
  public CompletableFuture<List<Sample>> history(@Nullable String queue) {
    return look(
        () -> queue == null ? service.history.ofAll() : service.history.of(existing(queue)));
  }

  @Override
  public CompletableFuture<MessagePage> browse(
      String queue, String filter, String after, int maxCount) {
    return lookSlowly(then -> service.browser.page(existing(queue), filter, after, maxCount, then));
  }

  @Override
  public CompletableFuture<List<HeldMessage>> held(String queue) {
    return look(() -> views.held(existing(queue)));
  }

  @Override
  public CompletableFuture<DeadLetters> deadLetters(String queue) {
    return lookSlowly(then -> service.browser.deadLetters(existing(queue), then));
  }

  @Override
  public CompletableFuture<HistoryPage> messageHistory(
      HistoryQuery query, String after, int maxCount) {
    return lookSlowly(
        then -> service.browser.page(service.messageHistory.scan(query), after, maxCount, then));
  }

  @Override
  public CompletableFuture<SearchPage> search(SearchQuery query, String after, int maxCount) {
    return lookSlowly(
        then ->
            service.browser.page(
                new MessageSearch(service, query, after, maxCount), maxCount, then));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(LargeBody body, int index) {
    return lookSlowly(then -> service.readChunk(body, index, then));
  }

  @Override
  public CompletableFuture<QueueView> createQueue(QueueSpec spec) {
    return change("create queue '" + spec.name() + "'", () -> changes.createQueue(spec));
  }

  @Override
  public CompletableFuture<QueueView> deleteQueue(String name, boolean force, long maxMessages) {
    return change(
        "delete queue '" + name + "'",
        () -> changes.deleteQueue(existing(name), force, maxMessages, actor.userName()));
  }

  @Override
  public CompletableFuture<QueueView> updateQueue(String name, Settings changed) {
    return change(
        "update queue '" + name + "' with " + changed.texts(),
        () -> changes.updateQueue(existing(name), changed));
  }

  @Override
  public CompletableFuture<QueueView> setPaused(String queue, boolean paused) {
    return change(
        (paused ? "pause" : "resume") + " queue '" + queue + "'",
        () -> changes.setPaused(existing(queue), paused));
  }

  @Override
  public CompletableFuture<AddressView> createAddress(String name, Set<RoutingType> routingTypes) {
    return change("create address '" + name + "'", () -> changes.createAddress(name, routingTypes));
  }

  @Override
  public CompletableFuture<AddressView> deleteAddress(
      String name, long maxQueues, long maxMessages) {
    return change(
        "delete address '" + name + "'",
        () -> checkMayDelete(name, maxQueues > 0),
        () -> changes.deleteAddress(name, maxQueues, maxMessages, actor.userName()));
  }

  @Override
  public CompletableFuture<AddressView> send(Message message) {
    String what = "send a message to '" + message.header().address() + "'";
    return change(what, () -> changes.send(message, actor.userName()))
        .thenCompose(service::whenDurable);
  }

  @Override
  public CompletableFuture<JobView> start(JobSpec spec) {
    return startJob(
        Jobs.describe(spec),
        spec.action() == JobSpec.Action.COUNT,
        () -> service.jobs.start(spec, null, actor.userName()));
  }

  @Override
  public CompletableFuture<JobView> resend(String queue, Message edited, String target) {
    JobSpec.Action action = target.isEmpty() ? JobSpec.Action.RETRY : JobSpec.Action.MOVE;
    JobSpec spec = new JobSpec(action, queue, "", Set.of(edited.id()), target, 0, 0);
    String user = actor.userName();
    // No interceptor hears of one whom the job is going to refuse.
    return look(() ->
            mayChangeAnything()
                ? service.jobs.intercept(spec, edited, user)
                : CompletableFuture.completedFuture(edited))
        .thenCompose(verdict -> verdict)
        .thenCompose(
            accepted ->
                startJob(
                    "edit and " + Jobs.describe(spec),
                    false,
                    () -> service.jobs.start(spec, accepted, user)));
  }

  @Override
  public CompletableFuture<JobView> replay(ReplaySpec spec) {
    return startJob(
        Replays.describe(spec.query(), spec.target()),
        spec.dryRun(),
        () -> service.replays.start(spec, actor.userName()));
  }

  @Override
  public CompletableFuture<Boolean> forgetReplay(long id) {
    return change("forget replay " + id, () -> service.replays.forget(id));
  }

  @Override
  public CompletableFuture<JobView> awaitJob(long id, long waitMs) {
    return lookSlowly(then -> service.jobs.await(id, waitMs, then));
  }

  @Override
  public CompletableFuture<JobView> cancelJob(long id) {
    return change("cancel job " + id, () -> service.jobs.stop(id, "An operator cancelled it."))
        .thenCompose(job -> awaitJob(id, -1));
  }

  @Override
  public CompletableFuture<List<JobView>> jobs() {
    return look(service.jobs::list);
  }

  @Override
  public CompletableFuture<ConnectionView> closeConnection(String id, CloseCount most) {
    return change("close connection " + id, () -> changes.closeConnection(id, most));
  }

  @Override
  public CompletableFuture<CloseCount> countConnectionClose(String id) {
    return look(() -> changes.connection(id).countDisconnect());
  }

  @Override
  public CompletableFuture<CloseCount> countConsumerClose(String id) {
    return look(() -> changes.connectionOfConsumer(id).countDismissal(id));
  }

  @Override
  public CompletableFuture<ConsumerView> closeConsumer(String id, CloseCount most) {
    return change("close consumer " + id, () -> changes.closeConsumer(id, most));
  }

  @Override
  public CompletableFuture<DivertView> createDivert(BrokerConfig.Divert divert) {
    return change(
        "create divert '%s' from '%s' to '%s'"
            .formatted(divert.name(), divert.address(), divert.forwardingAddress()),
        () -> changes.createDivert(divert));
  }

  @Override
  public CompletableFuture<DivertView> deleteDivert(String name) {
    return change("delete divert '" + name + "'", () -> changes.deleteDivert(name));
  }

  @Override
  public CompletableFuture<PreparedView> resolve(String xid, boolean commit) {
    String what = (commit ? "commit" : "roll back") + " prepared transaction " + xid;
    return service
        .<Boolean>onLoop(
            ready -> {
              if (commit && mayChangeAnything())
                changes.readyToCommit(xid).thenAccept(ready::complete);
              else ready.complete(true);
            })
        .thenCompose(ready -> change(what, () -> changes.resolve(xid, commit, actor.userName())));
  }

  @Override
  public CompletableFuture<List<StoredUser>> storedUsers() {
    return lookSlowly(service.users::list);
  }

  @Override
  public CompletableFuture<StoredUser> putUser(StoredUser user) {
    return change(
        "store user '" + user.name() + "' with the roles " + user.roles(),
        () -> service.users.put(user));
  }

  @Override
  public CompletableFuture<StoredUser> setRoles(String name, List<String> roles) {
    return change(
        "give user '" + name + "' the roles " + roles, () -> service.users.setRoles(name, roles));
  }

  @Override
  public CompletableFuture<StoredUser> removeUser(String name) {
    return change("remove user '" + name + "'", () -> service.users.remove(name));
  }

  private Queue existing(String name) {
    return service.destinations.listedQueue(name);
  }

  private <T> CompletableFuture<T> look(Supplier<T> request) {
    return lookSlowly(then -> then.accept(request.get()));
  }

  private <T> CompletableFuture<T> lookSlowly(
      java.util.function.Consumer<java.util.function.Consumer<T>> request) {
    return service.onLoop(
        answer -> {
          checkMayLook();
          request.accept(answer::complete);
        });
  }

  private <T> CompletableFuture<T> change(String what, Supplier<T> request) {
    return change(what, this::checkMayChange, request);
  }

  private <T> CompletableFuture<T> change(
      String what, Runnable permissionCheck, Supplier<T> request) {
    return service.onLoop(
        answer -> {
          auditRefusal(what, permissionCheck);
          T result = request.get();
          AUDIT.info("{}: {}", who, what);
          service.log.afterDurable(() -> answer.complete(result));
        });
  }

  private void auditRefusal(String what, Runnable permissionCheck) {
    try {
      permissionCheck.run();
    } catch (BrokerException refusal) {
      if (refusal.reason() == Reason.NOT_PERMITTED)
        AUDIT.warn("{} was not permitted to {}", who, what);
      throw refusal;
    }
  }

  private <T> CompletableFuture<T> askMqtt(
      Runnable permissionCheck, Function<MqttDirectory, CompletableFuture<T>> request) {
    return service.onLoop(
        answer -> {
          permissionCheck.run();
          request
              .apply(service.mqtt())
              .whenCompleteAsync(
                  (result, failure) -> {
                    if (failure == null) answer.complete(result);
                    else answer.completeExceptionally(failure);
                  },
                  service.loop);
        });
  }

  private <T> CompletableFuture<T> changeMqtt(
      String what, Function<MqttDirectory, CompletableFuture<T>> request) {
    return askMqtt(() -> auditRefusal(what, this::checkMayChange), request)
        .thenApply(
            result -> {
              AUDIT.info("{}: {}", who, what);
              return result;
            });
  }

  private CompletableFuture<JobView> startJob(
      String what, boolean onlyCounts, Supplier<JobView> start) {
    if (onlyCounts) return look(() -> whilePermitted(this::checkMayLook, start.get()));
    return change(
        what,
        () -> {
          JobView job = start.get();
          service.jobs.await(
              job.id(),
              -1,
              ended ->
                  AUDIT.info(
                      "{}: {}: {} done, {} skipped", who, what, ended.done(), ended.skipped()));
          return whilePermitted(this::checkMayChange, job);
        });
  }

  /** Stops the job as soon as its operator could not start it again. */
  private JobView whilePermitted(Runnable permissionCheck, JobView job) {
    Runnable unwatch =
        watch(
            permissionCheck,
            () -> service.jobs.stop(job.id(), "Its operator no longer has the permission."));
    service.jobs.await(job.id(), -1, ended -> unwatch.run());
    return job;
  }

  private Runnable watch(Runnable permissionCheck, Runnable stop) {
    return service.logins.watch(
        actor,
        () -> {
          try {
            permissionCheck.run();
          } catch (BrokerException refusal) {
            stop.run();
          }
        });
  }

  private void checkMayLook() {
    if (!manages()) service.access.check(actor, Permission.VIEW, managementAddress());
  }

  private void checkMayChange() {
    if (!edits()) service.access.check(actor, Permission.MANAGE, managementAddress());
  }

  /** An operator may delete any address, and anyone else those that deleteAddress covers. */
  private void checkMayDelete(String name, boolean force) {
    if (mayChangeAnything()) return;
    Address address = service.topology.address(name);
    service.access.check(actor, Permission.DELETE_ADDRESS, address);
    if (force) address.queues().forEach(queue -> service.destinations.checkMayDelete(actor, queue));
  }

  private boolean mayChangeAnything() {
    return manages() || edits();
  }

  private boolean manages() {
    return service.access.permits(actor, Permission.MANAGE, managementAddress());
  }

  /**
   * A wildcard does not count: Artemis ignores edit by default, so one under # must not become the
   * right to change everything. View is needed because a change answers with what it changed.
   */
  private boolean edits() {
    Address address = managementAddress();
    return service.access.permitsByName(actor, Permission.EDIT, address)
        && service.access.permits(actor, Permission.VIEW, address);
  }

  private Address managementAddress() {
    return service.topology.address(Broker.MANAGEMENT_ADDRESS);
  }
}
