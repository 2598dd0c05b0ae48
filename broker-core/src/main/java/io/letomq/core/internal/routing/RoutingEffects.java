package io.letomq.core.internal.routing;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the {@link Router} changes when it chooses a message's queues. A {@link RoutePreview}
 * only notes these, so it shows what the same rules would do.
 */
interface RoutingEffects {
  /** Whether each anycast queue that could have its turn counts, as in {@link Address#collect}. */
  boolean takesEveryTurn();

  /**
   * Makes a queue on demand. A preview gives null.
   *
   * @throws io.letomq.core.session.BrokerException if the settings do not let it
   */
  @Nullable Queue createQueue(Address address, String name, @Nullable RoutingType type);

  /** As {@code OtherMembers.share}, in a cluster. */
  boolean share(
      Address address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId,
      List<Queue> here);
}
