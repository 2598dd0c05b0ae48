package io.letomq.cli.internal.data;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.migrations.artemis.ArtemisExport;
import io.letomq.migrations.artemis.ExportedMqtt;
import io.letomq.migrations.artemis.ExportedMqtt.SessionFilter;
import io.letomq.migrations.copy.Contents;
import io.letomq.mqtt.MqttRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** An export of Artemis, with its MQTT sessions and retained messages turned into Leto's. */
final class MqttImport implements Contents {
  private static final String SHARE = "$share/";

  private final Contents export;
  private final MqttRecords records;
  private final Set<String> warnings = new TreeSet<>();

  /** By the id of the queue that each replaces. */
  private final Map<Long, QueueDefinition> subscriptionQueues = new HashMap<>();

  private final List<Change> sessions = new ArrayList<>();

  /** Sessions come after their queues, so an export that may have some is read once for them. */
  MqttImport(ArtemisExport export, MqttRecords records) {
    this.export = export;
    this.records = records;
    Map<String, QueueDefinition> queues = new HashMap<>();
    List<QueueDefinition> bound = export.queues();
    for (QueueDefinition queue : bound) {
      if (mayBeSubscription(queue)) queues.put(unescaped(queue.name()), queue);
    }
    if (queues.isEmpty()
        || bound.stream().noneMatch(queue -> queue.name().equals(ExportedMqtt.SESSIONS))) return;
    Map<String, List<SessionFilter>> filters = new LinkedHashMap<>();
    export.streamTo(
        change -> {
          if (change instanceof Change.Enqueue enqueue
              && enqueue.message().header().address().equals(ExportedMqtt.SESSIONS))
            filters.put(
                ExportedMqtt.clientId(enqueue.message()), ExportedMqtt.filters(enqueue.message()));
        });
    filters.forEach((clientId, own) -> addSession(clientId, own, queues));
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public void streamTo(Consumer<Change> sink) {
    Map<String, QueueDefinition> stateQueues = new HashMap<>();
    Set<String> addresses = new HashSet<>();
    Consumer<QueueDefinition> putQueue =
        queue -> {
          if (addresses.add(queue.address()))
            sink.accept(
                new Change.PutAddress(
                    new AddressDefinition(
                        queue.address(), Set.of(queue.routingType()), Origin.EXPLICIT)));
          sink.accept(new Change.PutQueue(queue));
        };
    export.streamTo(
        change -> {
          if (change instanceof Change.PutAddress put) {
            if (!ExportedMqtt.isState(put.address().name()) && addresses.add(put.address().name()))
              sink.accept(change);
          } else if (change instanceof Change.PutQueue put) {
            if (ExportedMqtt.isState(put.queue().name()))
              stateQueues.put(put.queue().address(), put.queue());
            else putQueue.accept(subscriptionQueues.getOrDefault(put.queue().id(), put.queue()));
          } else if (!(change instanceof Change.Enqueue enqueue)
              || !ExportedMqtt.isState(enqueue.message().header().address())) {
            sink.accept(change);
          } else if (enqueue.message().largeBody() != null) {
            String name = enqueue.message().header().address();
            warnings.add(
                "A message is too large to be retained. It waits in the queue '%s'."
                    .formatted(name));
            QueueDefinition queue = stateQueues.remove(name);
            if (queue != null) putQueue.accept(queue);
            sink.accept(change);
          } else retain(enqueue.message(), sink);
        });
    sessions.forEach(sink);
  }

  private void retain(Message message, Consumer<Change> sink) {
    String queue = message.header().address();
    if (!queue.startsWith(ExportedMqtt.RETAINED) || message.header().isExpiredAt(records.nowMs()))
      return;
    Destination topic =
        Destination.of(queue.substring(ExportedMqtt.RETAINED.length()), RoutingType.MULTICAST);
    sink.accept(records.retained(message.withHeader(message.header().withDestination(topic))));
  }

  /** A subscription that ended with its connection has no queue in the export. */
  private void addSession(
      String clientId, List<SessionFilter> filters, Map<String, QueueDefinition> queues) {
    int before = sessions.size();
    for (SessionFilter each : filters) {
      String owner = each.filter().startsWith(SHARE) ? each.filter().split("/", 3)[1] : clientId;
      String address = records.queue(0, clientId, each.filter(), each.options()).address();
      QueueDefinition old = queues.get(unescaped(owner + "." + address));
      if (old == null) continue;
      subscriptionQueues.put(
          old.id(), records.queue(old.id(), clientId, each.filter(), each.options()));
      sessions.add(
          records.subscription(clientId, each.filter(), each.options(), each.identifier()));
    }
    if (sessions.size() > before) sessions.add(records.session(clientId));
  }

  /** Artemis names one after its client and its address. */
  private static boolean mayBeSubscription(QueueDefinition queue) {
    return queue.routingType() == RoutingType.MULTICAST
        && unescaped(queue.name()).endsWith("." + unescaped(queue.address()));
  }

  /** The two brokers escape different characters. */
  private static String unescaped(String name) {
    return name.replace("\\", "");
  }
}
