package io.letomq.core.internal.topology;

import io.letomq.core.internal.queue.QueuePolicy;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;

/** The hidden ring queue in which a retroactive address keeps its latest messages. */
public final class HistoryQueues {
  private static final String PREFIX = "$.retroactive.";

  private HistoryQueues() {}

  public static boolean isHistory(String queueName) {
    return queueName.startsWith(PREFIX);
  }

  static QueueDefinition definition(long id, String address) {
    String name = PREFIX + id;
    return new QueueDefinition(
        id, name, address, RoutingType.MULTICAST, null, Origin.EXPLICIT, null, Settings.NONE);
  }

  static QueuePolicy policy(int count) {
    return new QueuePolicy(
        Settings.NONE.with(QueueSettings.RING_SIZE, count),
        Settings.NONE.with(AddressSettings.EXPIRY_ADDRESS, ""),
        Settings.NONE);
  }
}
