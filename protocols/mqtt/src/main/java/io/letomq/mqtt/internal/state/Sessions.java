package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.loop.Loop;
import io.letomq.core.management.MqttDirectory;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.StoredRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All MQTT sessions of a live broker. One loop of their own keeps them, because a client's
 * connections come and go on different threads. Call it from any thread; results complete on that
 * loop.
 */
public final class Sessions {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);

  /** Another user's connection may have ended already, with its last work not yet stored. */
  private static final long DEPARTURE_WAIT_MS = 500;

  private final Loop loop;
  private final BackgroundClient background;
  private final SharedSubscriptions shares;
  private final Broker broker;
  private final RetainedTopics retained = new RetainedTopics();
  private final Set<String> storedIds = new HashSet<>();
  private final Map<String, SessionSlot> slots = new HashMap<>();
  private final CompletableFuture<Void> recovered;

  /** Starts to read the stored sessions. Clients wait for that; other protocols do not. */
  public Sessions(Broker broker, Loop loop) {
    this.broker = broker;
    this.loop = loop;
    background = new BackgroundClient(broker, loop, retained);
    shares = new SharedSubscriptions(background);
    recovered = allOf().thenComposeAsync(started -> recover(), loop);
    recovered.thenRunAsync(new RetainedSweep(broker, background, retained)::start, loop);
    recovered.whenComplete(
        (done, failure) -> {
          if (failure != null && !BackgroundClient.isStopping(failure)) {
            LOG.error(
                "MQTT clients are refused, because their stored sessions cannot be read", failure);
          }
        });
  }

  public boolean mayBlockSenders() {
    return broker.config().mayBlockSenders();
  }

  public Wildcards wildcards() {
    return broker.config().wildcards();
  }

  public RetainedTopics retained() {
    return retained;
  }

  public CompletableFuture<ConnectRequest.Grant> claim(ConnectRequest claim) {
    return onLoop(
        () -> {
          SessionSlot slot = slot(claim.clientId());
          if (!slot.isHeldAgainst(claim)) return slot.claim(claim);
          CompletableFuture<Boolean> waited = new CompletableFuture<>();
          loop.schedule(() -> waited.complete(true), DEPARTURE_WAIT_MS);
          return waited.thenCompose(done -> slot(claim.clientId()).claim(claim));
        });
  }

  /** Once this completes, the queue may be made and stays until its last member has left. */
  public CompletableFuture<Void> joinShare(String clientId, String queueName) {
    return onLoop(() -> shares.join(clientId, queueName));
  }

  public CompletableFuture<Void> leaveShare(String clientId, String queueName) {
    return onLoop(() -> shares.leave(clientId, queueName));
  }

  /** Deletes the queue of a stored subscription that has ended. */
  public CompletableFuture<Void> deleteQueue(String queueName) {
    return onLoop(() -> background.deleteQueues(List.of(queueName)));
  }

  /** The sessions and retained messages, as operators see them. */
  public MqttDirectory directory() {
    return new SessionDirectory(this, slots, background, shares);
  }

  <T> CompletableFuture<T> onLoop(Supplier<CompletableFuture<T>> work) {
    return recovered.thenComposeAsync(done -> work.get(), loop);
  }

  private CompletableFuture<Void> recover() {
    return allOf(background.scanAll(SessionRecord.SPACE, this::recoverSession), shares.recover())
        .thenCompose(done -> background.scanAll(Will.SPACE, this::recoverWill))
        .thenRun(() -> List.copyOf(slots.values()).forEach(SessionSlot::tend));
  }

  private void recoverSession(StoredRecord record) {
    slot(record.key()).recover(SessionRecord.read(record));
  }

  private void recoverWill(StoredRecord record) {
    Will will = Will.read(record);
    slot(will.clientId()).recover(will);
  }

  private SessionSlot slot(String clientId) {
    return slots.computeIfAbsent(
        clientId, id -> new SessionSlot(id, background, shares, storedIds, () -> slots.remove(id)));
  }
}
