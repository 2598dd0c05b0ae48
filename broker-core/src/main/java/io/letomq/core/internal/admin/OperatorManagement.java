package io.letomq.core.internal.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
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
import io.letomq.core.management.RetainedPage.RetainedItem;
import io.letomq.core.management.RouteStep;
import io.letomq.core.management.Sample;
import io.letomq.core.management.SearchPage;
import io.letomq.core.management.SearchQuery;
import io.letomq.core.management.SettingView;
import io.letomq.core.management.StoredUser;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says of each operation who does its work, and whether it is a look or a change. */
final class OperatorManagement implements Management {
  private final ManagementService service;
  private final AdminViews views;
  private final AdminChanges changes;
  private final OperatorAccess access;
  private final String user;

  OperatorManagement(ManagementService service, @Nullable Operator operator) {
    this.service = service;
    views = service.views;
    changes = service.changes;
    access = new OperatorAccess(service, operator);
    user = operator == null ? "" : operator.user().name();
  }

  @Override
  public CompletableFuture<Boolean> mayChange() {
    return access.look(access::mayChangeAnything);
  }

  @Override
  public CompletableFuture<Boolean> authorize(String what) {
    return access.change(what, () -> true);
  }

  @Override
  public void stopIfRevoked(CompletableFuture<?> work, Runnable stop) {
    access.stopIfRevoked(work, stop);
  }

  @Override
  public CompletableFuture<Overview> overview() {
    return access.look(views::overview);
  }

  @Override
  public CompletableFuture<List<QueueView>> queues() {
    return access.look(views::queues);
  }

  @Override
  public CompletableFuture<List<QueueView>> deadLetterQueues() {
    return access.look(() -> views.deadLetterQueues().map(views::of).toList());
  }

  @Override
  public CompletableFuture<QueueView> queue(String name) {
    return access.look(() -> views.of(existing(name)));
  }

  @Override
  public CompletableFuture<List<AddressView>> addresses() {
    return access.look(views::addresses);
  }

  @Override
  public CompletableFuture<AddressView> address(String name) {
    return access.look(() -> AdminViews.of(views.existingAddress(name)));
  }

  @Override
  public CompletableFuture<RouteStep> route(Message message) {
    return access.look(() -> service.intake.preview(message, service.links()));
  }

  @Override
  public CompletableFuture<List<SettingView>> queueSettings(String queue) {
    return access.look(() -> SettingOrigins.of(service.topology.rules(), existing(queue)));
  }

  @Override
  public CompletableFuture<List<SettingView>> addressSettings(String address) {
    return access.look(() -> SettingOrigins.of(service.topology.rules(), Names.check(address)));
  }

  @Override
  public CompletableFuture<List<GrantView>> grants() {
    return access.look(views::grants);
  }

  @Override
  public CompletableFuture<List<MqttSessionView>> mqttSessions() {
    return access.lookSlowly(() -> service.askMqtt(MqttDirectory::sessions));
  }

  @Override
  public CompletableFuture<MqttSessionDetail> mqttSession(String clientId) {
    return access.lookSlowly(() -> service.askMqtt(mqtt -> mqtt.session(clientId)));
  }

  @Override
  public CompletableFuture<MqttSessionDetail> endMqttSession(String clientId, long maxMessages) {
    Function<List<String>, CompletableFuture<?>> deleteQueues =
        names ->
            service.onLoop(() -> completedFuture(changes.deleteQueues(names, maxMessages, user)));
    return access.changeSlowly(
        "end the MQTT session of '" + clientId + "'",
        access::checkMayChange,
        () -> service.askMqtt(mqtt -> mqtt.endSession(clientId, deleteQueues)));
  }

  @Override
  public CompletableFuture<RetainedPage> retainedMessages(String topicFilter, String after) {
    return access.lookSlowly(() -> service.askMqtt(mqtt -> mqtt.retained(topicFilter, after)));
  }

  @Override
  public CompletableFuture<RetainedItem> clearRetained(String topic, String version) {
    return access.changeSlowly(
        "clear the retained message of '" + topic + "'",
        access::checkMayChange,
        () -> service.askMqtt(mqtt -> mqtt.clearRetained(topic, version)));
  }

  @Override
  public CompletableFuture<List<ConnectionView>> connections() {
    return access.look(views::connections);
  }

  @Override
  public CompletableFuture<List<ConsumerView>> consumers() {
    return access.look(views::consumers);
  }

  @Override
  public CompletableFuture<List<DivertView>> diverts() {
    return access.look(views::diverts);
  }

  @Override
  public CompletableFuture<List<MemberView>> members() {
    return access.look(service.cluster::views);
  }

  @Override
  public CompletableFuture<List<LinkView>> links() {
    return access.look(service::links);
  }

  @Override
  public CompletableFuture<ForgottenMemberView> forgetMember(String idOrName, long maxMessages) {
    String what = "forget member '" + idOrName + "'";
    return access
        .change(what, () -> AdminChanges.forgetMember(service.cluster, idOrName, maxMessages))
        .thenCompose(forgotten -> forgotten);
  }

  @Override
  public CompletableFuture<List<PreparedView>> preparedTransactions() {
    return access.look(views::preparedTransactions);
  }

  @Override
  public CompletableFuture<List<Sample>> history(@Nullable String queue) {
    return access.look(
        () -> queue == null ? service.history.ofAll() : service.history.of(existing(queue)));
  }

  @Override
  public CompletableFuture<MessagePage> browse(
      String queue, String filter, String after, int maxCount) {
    return access.lookSlowly(() -> service.browser.page(existing(queue), filter, after, maxCount));
  }

  @Override
  public CompletableFuture<List<HeldMessage>> held(String queue) {
    return access.look(() -> views.held(existing(queue)));
  }

  @Override
  public CompletableFuture<DeadLetters> deadLetters(String queue) {
    return access.lookSlowly(() -> service.browser.deadLetters(existing(queue)));
  }

  @Override
  public CompletableFuture<HistoryPage> messageHistory(
      HistoryQuery query, String after, int maxCount) {
    return access.lookSlowly(
        () -> service.browser.page(service.messageHistory.scan(query), after, maxCount));
  }

  @Override
  public CompletableFuture<SearchPage> search(SearchQuery query, String after, int maxCount) {
    return access.lookSlowly(
        () -> service.browser.page(new MessageSearch(service, query, after, maxCount), maxCount));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(LargeBody body, int index) {
    return access.lookSlowly(() -> service.readChunk(body, index));
  }

  @Override
  public CompletableFuture<QueueView> createQueue(QueueSpec spec) {
    return access.change("create queue '" + spec.name() + "'", () -> changes.createQueue(spec));
  }

  @Override
  public CompletableFuture<QueueView> deleteQueue(String name, boolean force, long maxMessages) {
    return access.change(
        "delete queue '" + name + "'",
        () -> changes.deleteQueue(existing(name), force, maxMessages, user));
  }

  @Override
  public CompletableFuture<QueueView> updateQueue(String name, Settings changed) {
    return access.change(
        "update queue '" + name + "' with " + changed.texts(),
        () -> changes.updateQueue(existing(name), changed));
  }

  @Override
  public CompletableFuture<QueueView> setPaused(String queue, boolean paused) {
    return access.change(
        (paused ? "pause" : "resume") + " queue '" + queue + "'",
        () -> changes.setPaused(existing(queue), paused));
  }

  @Override
  public CompletableFuture<AddressView> createAddress(String name, Set<RoutingType> routingTypes) {
    return access.change(
        "create address '" + name + "'", () -> changes.createAddress(name, routingTypes));
  }

  @Override
  public CompletableFuture<AddressView> deleteAddress(
      String name, long maxQueues, long maxMessages) {
    return access.changeSlowly(
        "delete address '" + name + "'",
        () -> access.checkMayDelete(name, maxQueues > 0),
        () -> completedFuture(changes.deleteAddress(name, maxQueues, maxMessages, user)));
  }

  @Override
  public CompletableFuture<AddressView> send(Message message) {
    String what = "send a message to '" + message.header().address() + "'";
    return access
        .change(what, () -> changes.send(message, user))
        .thenCompose(routed -> service.onLoop(() -> routed.thenCompose(service::whenDurable)));
  }

  @Override
  public CompletableFuture<JobView> start(JobSpec spec) {
    return access.startJob(
        Jobs.describe(spec),
        spec.action() == JobSpec.Action.COUNT,
        () -> service.jobs.start(spec, null, user));
  }

  @Override
  public CompletableFuture<JobView> resend(String queue, Message edited, String target) {
    JobSpec.Action action = target.isEmpty() ? JobSpec.Action.RETRY : JobSpec.Action.MOVE;
    JobSpec spec = new JobSpec(action, queue, "", Set.of(edited.id()), target, 0, 0);
    String what = "edit and " + Jobs.describe(spec);
    // No interceptor hears of one whom the job is going to refuse.
    return access
        .look(
            () ->
                access.mayChangeAnything()
                    ? service.jobs.intercept(spec, edited, user)
                    : completedFuture(edited))
        .thenCompose(verdict -> verdict)
        .thenCompose(
            seen -> access.startJob(what, false, () -> service.jobs.start(spec, seen, user)));
  }

  @Override
  public CompletableFuture<JobView> replay(ReplaySpec spec) {
    return access.startJob(
        Replays.describe(spec.query(), spec.target()),
        spec.dryRun(),
        () -> service.replays.start(spec, user));
  }

  @Override
  public CompletableFuture<Boolean> forgetReplay(long id) {
    return access.change("forget replay " + id, () -> service.replays.forget(id));
  }

  @Override
  public CompletableFuture<JobView> awaitJob(long id, long waitMs) {
    return access.lookSlowly(() -> service.jobs.existing(id).await(waitMs));
  }

  @Override
  public CompletableFuture<JobView> cancelJob(long id) {
    return access
        .change("cancel job " + id, () -> service.jobs.stop(id, "An operator cancelled it."))
        .thenCompose(job -> awaitJob(id, -1));
  }

  @Override
  public CompletableFuture<List<JobView>> jobs() {
    return access.look(service.jobs::list);
  }

  @Override
  public CompletableFuture<ConnectionView> closeConnection(String id, CloseCount most) {
    return access.change("close connection " + id, () -> changes.closeConnection(id, most));
  }

  @Override
  public CompletableFuture<CloseCount> countConnectionClose(String id) {
    return access.look(() -> changes.connection(id).countDisconnect());
  }

  @Override
  public CompletableFuture<CloseCount> countConsumerClose(String id) {
    return access.look(() -> changes.consumer(id).countForcedClose());
  }

  @Override
  public CompletableFuture<ConsumerView> closeConsumer(String id, CloseCount most) {
    return access.change("close consumer " + id, () -> changes.closeConsumer(id, most));
  }

  @Override
  public CompletableFuture<DivertView> createDivert(BrokerConfig.Divert divert) {
    return access.change(
        "create divert '%s' from '%s' to '%s'"
            .formatted(divert.name(), divert.address(), divert.forwardingAddress()),
        () -> changes.createDivert(divert));
  }

  @Override
  public CompletableFuture<DivertView> deleteDivert(String name) {
    return access.change("delete divert '" + name + "'", () -> changes.deleteDivert(name));
  }

  @Override
  public CompletableFuture<PreparedView> resolve(String xid, boolean commit) {
    String what = (commit ? "commit" : "roll back") + " prepared transaction " + xid;
    return service
        .onLoop(
            () ->
                commit && access.mayChangeAnything()
                    ? changes.readyToCommit(xid)
                    : completedFuture(true))
        .thenCompose(ready -> access.change(what, () -> changes.resolve(xid, commit, user)));
  }

  @Override
  public CompletableFuture<List<StoredUser>> storedUsers() {
    return access.lookSlowly(service.users::list);
  }

  @Override
  public CompletableFuture<StoredUser> putUser(StoredUser stored) {
    return access.change(
        "store user '" + stored.name() + "' with the roles " + stored.roles(),
        () -> service.users.put(stored));
  }

  @Override
  public CompletableFuture<StoredUser> setRoles(String name, List<String> roles) {
    return access.change(
        "give user '" + name + "' the roles " + roles, () -> service.users.setRoles(name, roles));
  }

  @Override
  public CompletableFuture<StoredUser> removeUser(String name) {
    return access.change("remove user '" + name + "'", () -> service.users.remove(name));
  }

  private Queue existing(String name) {
    return service.destinations.listedQueue(name);
  }
}
