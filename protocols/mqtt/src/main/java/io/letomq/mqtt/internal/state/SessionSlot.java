package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.loop.Loop;
import io.letomq.core.management.MqttSessionView;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.store.Change;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.TopicFilter;
import io.letomq.mqtt.internal.state.ConnectRequest.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of one client identifier: its connections, one after the other, and between them its
 * session's expiry and its will. Each step starts once the one before is durable.
 */
final class SessionSlot {
  private static final Logger LOG = LoggerFactory.getLogger(SessionSlot.class);

  private final String clientId;
  private final BackgroundClient background;
  private final SharedSubscriptions shares;
  private final Set<String> storedIds;
  private final Runnable vacated;
  private CompletableFuture<?> lastStep = allOf();
  private int unfinishedSteps;
  private @Nullable SessionRecord stored;
  private @Nullable Will will;
  private @Nullable ConnectRequest latest;
  private Loop.@Nullable Timer timer;

  /** All slots share the set, which holds the identifiers that have a stored session. */
  SessionSlot(
      String clientId,
      BackgroundClient background,
      SharedSubscriptions shares,
      Set<String> storedIds,
      Runnable vacated) {
    this.storedIds = storedIds;
    this.clientId = clientId;
    this.background = background;
    this.shares = shares;
    this.vacated = vacated;
  }

  void recover(SessionRecord record) {
    stored = record;
    storedIds.add(clientId);
    // Its client was connected when the last run ended, at an unknown time.
    if (record.leftAtMs() == 0) then(() -> leave(record.expirySeconds(), record.loans()));
  }

  void recover(Will recovered) {
    // Only a will that was already due, and waiting for room, can have a successor.
    if (will != null) background.publish(will);
    will = recovered;
  }

  /** Does what is due, and sets a timer for what is not yet. */
  void tend() {
    then(() -> latest == null ? doWhatIsDue().thenRun(this::setTimer) : allOf());
  }

  /** Whether another user is connected. Nobody keeps a user from its own stored session. */
  boolean isHeldAgainst(ConnectRequest claim) {
    return latest != null
        && !latest.user().name().equals(claim.user().name())
        && (stored == null || isAnothersSession(claim));
  }

  CompletableFuture<Grant> claim(ConnectRequest claim) {
    if (isHeldAgainst(claim)) return failedFuture(anothersConnection());
    // Asked here too, so that a client that will be refused disconnects nobody.
    if (!mayResume(claim) && !claim.cleanStart()) return failedFuture(anothersSession());
    if (timer != null) timer.cancel();
    if (latest != null) latest.evict().run();
    latest = claim;
    CompletableFuture<Grant> grant = then(() -> doWhatIsDue().thenCompose(done -> open(claim)));
    then(
        () ->
            claim
                .disconnection()
                .thenComposeAsync(
                    disconnection -> {
                      if (claim.equals(latest)) latest = null;
                      return grant.isCompletedExceptionally() ? allOf() : depart(disconnection);
                    },
                    background.loop()));
    tend();
    return grant;
  }

  /** Null if it has neither a connection nor a stored session. */
  @Nullable MqttSessionView view() {
    String willTopic = will == null ? null : will.publish().topic();
    if (latest != null)
      return new MqttSessionView(
          clientId, latest.user().name(), true, stored != null, 0, 0, willTopic);
    if (stored == null) return null;
    boolean expires = stored.leftAtMs() != 0 && stored.endsAtMs() != Long.MAX_VALUE;
    return new MqttSessionView(
        clientId,
        stored.user(),
        false,
        true,
        stored.leftAtMs(),
        expires ? stored.endsAtMs() : 0,
        willTopic);
  }

  /**
   * Ends the session for an operator, unless its client is connected.
   *
   * @param first runs when no other step does. If it fails, the session stays
   */
  <T> CompletableFuture<T> endAfter(Supplier<CompletableFuture<T>> first) {
    // Behind a connection's steps it would wait until that has ended.
    if (latest != null)
      throw new BrokerException(
          BrokerException.Reason.QUEUE_IN_USE,
          "The client '%s' is connected. Close its connection first.".formatted(clientId));
    return then(
        () ->
            first
                .get()
                .thenComposeAsync(
                    result -> {
                      if (timer != null) timer.cancel();
                      return end(null).thenApply(done -> result);
                    },
                    background.loop()));
  }

  private CompletableFuture<Grant> open(ConnectRequest claim) {
    SessionRecord earlier = stored;
    if (earlier == null || claim.cleanStart()) {
      var fresh = new Grant(false, claim.expirySeconds() > 0, SessionContents.empty());
      User stranger = isAnothersSession(claim) ? claim.user() : null;
      return end(stranger).thenCompose(done -> begin(claim, fresh));
    }
    if (!mayResume(claim)) throw anothersSession();
    return new SessionRecords(clientId)
        .read(background.session())
        .thenCompose(
            contents -> {
              contents.exchanges().addAll(earlier.loans());
              return begin(claim, new Grant(true, true, contents));
            });
  }

  private CompletableFuture<Grant> begin(ConnectRequest claim, Grant grant) {
    if (grant.stored() && !grant.resumed()) takePlaceInStore(claim.maxStoredSessions());
    List<Change.ToRecord> changes = new ArrayList<>();
    if (will != null) changes.add(will.delete());
    Packet.Publish publish = claim.will();
    will =
        publish == null
            ? null
            : new Will(UUID.randomUUID().toString(), clientId, claim.user(), publish);
    if (will != null) changes.add(will.put());
    if (grant.stored()) {
      stored = new SessionRecord(claim.user().name(), claim.expirySeconds(), 0, List.of());
      changes.add(stored.put(clientId));
    }
    return background.write(changes).thenApply(done -> grant);
  }

  private void takePlaceInStore(int most) {
    if (storedIds.size() >= most) {
      throw new Violation(
          Reason.QUOTA_EXCEEDED,
          most
              + " sessions are stored; ask for one that ends with its connection, or raise mqtt-max-stored-sessions");
    }
    storedIds.add(clientId);
  }

  private CompletableFuture<Void> depart(ConnectRequest.Disconnection disconnection) {
    List<Change.ToRecord> changes = new ArrayList<>();
    if (will != null && disconnection.discardsWill()) {
      changes.add(will.delete());
      will = null;
    }
    return allOf(
        background.write(changes), leave(disconnection.expirySeconds(), disconnection.loans()));
  }

  private CompletableFuture<Void> leave(long expirySeconds, List<InFlightMessage> loans) {
    if (stored == null) return shares.leaveAll(clientId);
    stored = new SessionRecord(stored.user(), expirySeconds, background.loop().nowMs(), loans);
    return background.write(List.of(stored.put(clientId)));
  }

  private CompletableFuture<Void> doWhatIsDue() {
    long nowMs = background.loop().nowMs();
    if (stored == null || stored.endsAtMs() <= nowMs) return end(null);
    return will != null && stored.leftAtMs() + will.delayMs() <= nowMs ? publishWill() : allOf();
  }

  private void setTimer() {
    if (stored == null || latest != null) return;
    long dueMs =
        Math.min(
            stored.endsAtMs(), will == null ? Long.MAX_VALUE : stored.leftAtMs() + will.delayMs());
    if (timer != null) timer.cancel();
    if (dueMs != Long.MAX_VALUE)
      timer =
          background.loop().schedule(this::tend, Math.max(1, dueMs - background.loop().nowMs()));
  }

  /** Ends the session, which is when a will is due at the latest. A stranger needs permission. */
  private CompletableFuture<Void> end(@Nullable User stranger) {
    if (stored == null) return publishWill();
    return new SessionRecords(clientId)
        .read(background.session())
        .thenCompose(
            contents -> deleteOwnQueues(contents, stranger).thenCompose(done -> forget(contents)))
        .thenCompose(done -> publishWill());
  }

  private CompletableFuture<Void> forget(SessionContents contents) {
    stored = null;
    storedIds.remove(clientId);
    List<Change.ToRecord> deletions = new SessionRecords(clientId).deleteAll(contents);
    return allOf(background.write(deletions), shares.leaveAll(clientId));
  }

  private CompletableFuture<Void> deleteOwnQueues(
      SessionContents contents, @Nullable User stranger) {
    List<String> queues =
        contents.subscriptions().stream()
            .map(subscription -> TopicFilter.parse(subscription.filter()))
            .filter(filter -> !filter.isShared())
            .map(filter -> filter.queueName(clientId))
            .toList();
    return stranger == null
        ? background.deleteQueues(queues)
        : background.deleteQueuesAs(stranger, queues);
  }

  private CompletableFuture<Void> publishWill() {
    Will due = will;
    will = null;
    return due == null ? allOf() : background.publish(due);
  }

  private boolean mayResume(ConnectRequest claim) {
    return stored == null
        || stored.user().equals(SessionRecord.UNOWNED)
        || !isAnothersSession(claim);
  }

  private boolean isAnothersSession(ConnectRequest claim) {
    return stored != null && !stored.user().equals(claim.user().name());
  }

  private static Violation anothersConnection() {
    return new Violation(
        Reason.NOT_AUTHORIZED,
        "another user is connected with this client identifier; log in as that user, or choose another identifier");
  }

  private static Violation anothersSession() {
    return new Violation(
        Reason.NOT_AUTHORIZED,
        "the session of this client identifier belongs to another user; log in as that user, or ask for a clean start");
  }

  private <T> CompletableFuture<T> then(Supplier<CompletableFuture<T>> step) {
    unfinishedSteps++;
    CompletableFuture<T> result = lastStep.thenComposeAsync(done -> step.get(), background.loop());
    lastStep =
        result.handle(
            (value, failure) -> {
              if (failure != null) report(failure);
              if (--unfinishedSteps == 0 && stored == null && will == null) vacated.run();
              return true;
            });
    return result;
  }

  private static void report(Throwable failure) {
    // A refusal is the client's to hear.
    if (failure.getCause() instanceof Violation || failure.getCause() instanceof BrokerException) {
      LOG.debug("A step of an MQTT session was refused: {}", failure.getMessage());
    } else {
      LOG.error("Could not keep an MQTT session", failure);
    }
  }
}
