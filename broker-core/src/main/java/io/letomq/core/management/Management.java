package io.letomq.core.management;

import io.letomq.core.management.RetainedPage.RetainedItem;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A live broker, as one operator sees it. Looking needs the permission {@code view} or {@code
 * manage} on the management address; changing needs {@code manage}, or {@code view} and {@code
 * edit}, and is audited.
 *
 * <p>Any thread may call it. Futures complete on the broker's loop, so take slow work elsewhere.
 * They fail with {@link BrokerException}. A change completes once it is durable. Listings come from
 * memory, so they cost the store nothing and answer while it is out of reach.
 */
public interface Management {
  /** The name of the logger that records each change. */
  String AUDIT_LOGGER = "io.letomq.audit";

  /** Whether this operator may change things, and not only look. */
  CompletableFuture<Boolean> mayChange();

  /**
   * Permits and audits a change that is made outside the engine.
   *
   * @param what such as "export the store"
   */
  CompletableFuture<Boolean> authorize(String what);

  /**
   * Runs the action, on the loop, if this operator may no longer change things before the work
   * ends.
   */
  void stopIfRevoked(CompletableFuture<?> work, Runnable stop);

  CompletableFuture<Overview> overview();

  CompletableFuture<List<QueueView>> queues();

  /** The queues of every dead-letter and expiry address. */
  CompletableFuture<List<QueueView>> deadLetterQueues();

  CompletableFuture<QueueView> queue(String name);

  CompletableFuture<List<AddressView>> addresses();

  CompletableFuture<AddressView> address(String name);

  /** Every way from a message's address, and which of them it would take. Nothing is sent. */
  CompletableFuture<RouteStep> route(Message message);

  CompletableFuture<List<SettingView>> queueSettings(String queue);

  /** The address need not exist. */
  CompletableFuture<List<SettingView>> addressSettings(String address);

  CompletableFuture<List<GrantView>> grants();

  CompletableFuture<List<MqttSessionView>> mqttSessions();

  CompletableFuture<MqttSessionView.MqttSessionDetail> mqttSession(String clientId);

  /**
   * Ends the session of a client that is not connected, and deletes the queues that end with it.
   * Refuses if those have more messages than the operator was shown.
   */
  CompletableFuture<MqttSessionView.MqttSessionDetail> endMqttSession(
      String clientId, long maxMessages);

  /**
   * The next retained messages that match an MQTT topic filter.
   *
   * @param after {@link RetainedPage#next()}, or empty to start with the first
   */
  CompletableFuture<RetainedPage> retainedMessages(String topicFilter, String after);

  /** Refuses if the topic's message is no longer that version. */
  CompletableFuture<RetainedItem> clearRetained(String topic, String version);

  CompletableFuture<List<ConnectionView>> connections();

  CompletableFuture<List<ConsumerView>> consumers();

  CompletableFuture<List<DivertView>> diverts();

  /** The other members of the cluster that this one knows, reachable or not. */
  CompletableFuture<List<MemberView>> members();

  /** The connections that this broker keeps to others: its bridges, and its links to members. */
  CompletableFuture<List<LinkView>> links();

  CompletableFuture<List<PreparedView>> preparedTransactions();

  /** The recent samples of one queue or, for null, of all together. */
  CompletableFuture<List<Sample>> history(@Nullable String queue);

  /**
   * The next waiting messages that match, in delivery order.
   *
   * @param after {@link MessagePage#next()}, or empty to start at the head
   */
  CompletableFuture<MessagePage> browse(String queue, String filter, String after, int maxCount);

  /**
   * The oldest messages that the queue's consumers have not settled, {@link HeldMessage#MAX_LISTED}
   * at most.
   */
  CompletableFuture<List<HeldMessage>> held(String queue);

  CompletableFuture<DeadLetters> deadLetters(String queue);

  /**
   * The next messages that match, of those that have left a queue.
   *
   * @param after {@link HistoryPage#next()}, or empty to start with the oldest
   */
  CompletableFuture<HistoryPage> messageHistory(HistoryQuery query, String after, int maxCount);

  /**
   * The next messages that match, of all queues and then of all histories.
   *
   * @param after {@link SearchPage#next()}, or empty to start
   */
  CompletableFuture<SearchPage> search(SearchQuery query, String after, int maxCount);

  /** A part of a large body, or empty if its message is gone. */
  CompletableFuture<Optional<byte[]>> readChunk(LargeBody body, int index);

  CompletableFuture<QueueView> createQueue(QueueSpec spec);

  /**
   * Completes with the queue as it last was.
   *
   * @param force also if it has consumers, which are closed
   */
  default CompletableFuture<QueueView> deleteQueue(String name, boolean force) {
    return deleteQueue(name, force, Long.MAX_VALUE);
  }

  /** The same, but refuses if the queue has more messages than the operator was shown. */
  CompletableFuture<QueueView> deleteQueue(String name, boolean force, long maxMessages);

  /** Changes these {@link QueueSettings} of a queue that the configuration does not declare. */
  CompletableFuture<QueueView> updateQueue(String name, Settings changed);

  CompletableFuture<QueueView> setPaused(String queue, boolean paused);

  CompletableFuture<AddressView> createAddress(String name, Set<RoutingType> routingTypes);

  /**
   * Completes with the address as it last was.
   *
   * @param force also if it has queues, which go with it
   */
  default CompletableFuture<AddressView> deleteAddress(String name, boolean force) {
    return deleteAddress(name, force ? Long.MAX_VALUE : 0, Long.MAX_VALUE);
  }

  /** The same, but refuses if it has more queues or messages than the operator was shown. */
  CompletableFuture<AddressView> deleteAddress(String name, long maxQueues, long maxMessages);

  /**
   * Routes a message as if a client had sent it, and completes with the address that it went to.
   */
  CompletableFuture<AddressView> send(Message message);

  /**
   * Starts work on a queue's waiting messages, which goes on whether or not anyone waits for it.
   */
  CompletableFuture<JobView> start(JobSpec spec);

  /**
   * Starts a job that removes a waiting message, and enqueues its edited form in the same commit.
   * It does nothing if the message waits no more.
   *
   * @param edited has the id of the message
   * @param target a queue, or empty for the one that it came from
   */
  CompletableFuture<JobView> resend(String queue, Message edited, String target);

  /** Starts a job that enqueues copies from a history, and that outlives a restart. */
  CompletableFuture<JobView> replay(ReplaySpec spec);

  /**
   * Lets the same replay be made again. Completes with whether it was remembered.
   *
   * @param id of a replay that is not running
   */
  CompletableFuture<Boolean> forgetReplay(long id);

  /** Completes when the job has ended or, unless it is negative, the time has passed. */
  CompletableFuture<JobView> awaitJob(long id, long waitMs);

  /** Completes once the job has stopped. */
  CompletableFuture<JobView> cancelJob(long id);

  /** Those that run, and the latest that have ended. */
  CompletableFuture<List<JobView>> jobs();

  CompletableFuture<CloseCount> countConnectionClose(String id);

  CompletableFuture<CloseCount> countConsumerClose(String id);

  /**
   * Refuses if that would return, dead-letter or lose more messages than the operator was shown.
   */
  CompletableFuture<ConnectionView> closeConnection(String id, CloseCount most);

  /** The same for one consumer. What it has not settled counts as failed deliveries. */
  CompletableFuture<ConsumerView> closeConsumer(String id, CloseCount most);

  /** Keeps a divert, which has no transformer, in the store. */
  CompletableFuture<DivertView> createDivert(BrokerConfig.Divert divert);

  /** Deletes a divert that is in the store. */
  CompletableFuture<DivertView> deleteDivert(String name);

  /** Commits or rolls back a prepared branch in its transaction manager's place. */
  CompletableFuture<PreparedView> resolve(String xid, boolean commit);

  /**
   * Drops a member that is gone for good. The messages that waited for it are routed again or
   * become dead letters. It completes with their counts, after 20 s at the latest. Refuses if more
   * messages wait for it than the operator was shown.
   */
  CompletableFuture<ForgottenMemberView> forgetMember(String idOrName, long maxMessages);

  CompletableFuture<List<StoredUser>> storedUsers();

  /** Adds the user, or replaces the one of that name. */
  CompletableFuture<StoredUser> putUser(StoredUser user);

  /** Changes the roles of a user who exists, and nothing else. */
  CompletableFuture<StoredUser> setRoles(String name, List<String> roles);

  CompletableFuture<StoredUser> removeUser(String name);
}
