package io.letomq.core.management;

import io.letomq.core.management.MqttSessionView.MqttSessionDetail;
import io.letomq.core.management.RetainedPage.RetainedItem;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * What the MQTT protocol keeps, for {@link Management}, which checks the permissions. Any thread
 * may call it. No method blocks, and a refusal is a {@code BrokerException}.
 */
public interface MqttDirectory {
  /** A broker that has operators to show it to. */
  interface Host {
    void showMqtt(MqttDirectory directory);
  }

  CompletableFuture<List<MqttSessionView>> sessions();

  CompletableFuture<MqttSessionDetail> session(String clientId);

  /**
   * Ends a session whose client is not connected, and completes with it as it last was.
   *
   * @param deleteQueues is given the queues that end with it. If it fails, the session stays
   */
  CompletableFuture<MqttSessionDetail> endSession(
      String clientId, Function<List<String>, CompletableFuture<?>> deleteQueues);

  CompletableFuture<RetainedPage> retained(String topicFilter, String after);

  CompletableFuture<RetainedItem> clearRetained(String topic, String version);
}
