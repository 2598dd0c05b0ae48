package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.loop.Loop;
import io.letomq.core.message.Message;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.LocalClient;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.message.MqttFormat;
import io.letomq.transport.Failures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works in the broker for clients that are not there. Use it on its loop. */
final class BackgroundClient {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundClient.class);
  private static final long WILL_PATIENCE_MS = 5_000;

  private final Broker broker;
  private final Loop loop;
  private final Client client;
  private final RetainedTopics retained;
  private @Nullable Session session;

  BackgroundClient(Broker broker, Loop loop, RetainedTopics retained) {
    this.retained = retained;
    this.broker = broker;
    this.loop = loop;
    client = new LocalClient(loop, "mqtt", "local", () -> LOG.debug("MQTT housekeeping has ended"));
  }

  Loop loop() {
    return loop;
  }

  /** The broker's own: a session must be able to end, whatever its user may do. */
  Session session() {
    if (session == null) session = broker.connectAsBroker(client).openSession();
    return session;
  }

  CompletableFuture<Void> write(List<Change.ToRecord> changes) {
    return changes.isEmpty() ? allOf() : session().write(changes);
  }

  CompletableFuture<Void> scanAll(String space, Consumer<StoredRecord> visitor) {
    return RecordCodec.scan(session(), space, "", visitor);
  }

  CompletableFuture<Void> deleteQueues(List<String> names) {
    return deleteQueues(session(), names);
  }

  /** Fails if the user may not delete one of them. */
  CompletableFuture<Void> deleteQueuesAs(User user, List<String> names) {
    Connection connection = broker.connectAs(user, client);
    return deleteQueues(connection.openSession(), names)
        .whenComplete((done, failure) -> connection.close(true));
  }

  private static CompletableFuture<Void> deleteQueues(Session as, List<String> names) {
    return allOf(
        names.stream().map(name -> deleteQueue(as, name)).toArray(CompletableFuture<?>[]::new));
  }

  private static CompletableFuture<Void> deleteQueue(Session as, String name) {
    return as.deleteQueue(name)
        .exceptionallyCompose(
            failure -> {
              BrokerException.Reason reason =
                  failure instanceof BrokerException refusal ? refusal.reason() : null;
              if (reason == BrokerException.Reason.QUEUE_IN_USE) {
                LOG.warn("The queue of an ended MQTT subscription stays: {}", failure.getMessage());
              } else if (reason != BrokerException.Reason.NO_SUCH_QUEUE) {
                return failedFuture(failure);
              }
              return allOf();
            });
  }

  /**
   * Publishes a will with its user's permissions, and deletes its record in the same commit. The
   * result does not wait long for a full address, or the client could not return meanwhile.
   */
  CompletableFuture<Void> publish(Will will) {
    Connection connection = broker.connectAs(will.user(), client);
    connection.setClientId(will.clientId());
    Message message = MqttFormat.message(will.publish(), loop.nowMs(), broker.config().wildcards());
    Transaction transaction = connection.openSession().begin();
    transaction.send(message);
    transaction.write(will.delete());
    CompletableFuture<Void> waited = new CompletableFuture<>();
    Loop.Timer patience = loop.schedule(() -> waited.complete(null), WILL_PATIENCE_MS);
    retained
        .commit(transaction, Retention.of(will.clientId(), will.publish(), message))
        .whenComplete(
            (done, failure) -> {
              if (failure != null && !isStopping(failure)) {
                LOG.warn(
                    "Dropped the will of an MQTT client of user '{}': {}",
                    will.user().name(),
                    failure.getMessage());
                write(List.of(will.delete()));
              }
              connection.close(true);
              patience.cancel();
              waited.complete(null);
            });
    return waited;
  }

  /** Whether work failed only because the broker is going away; the next start does it again. */
  static boolean isStopping(Throwable failure) {
    return Failures.unwrap(failure) instanceof BrokerException refusal
        && (refusal.reason() == BrokerException.Reason.SHUTTING_DOWN
            || refusal.reason() == BrokerException.Reason.CLOSED);
  }
}
