package io.letomq.managementprotocol.internal;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.management.QueueView;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The forms of the broker's {@code createQueue} and {@code updateQueue}. */
final class QueueOperations {
  private static final String NAME = "name";
  private static final String ADDRESS = "address";
  private static final String ROUTING_TYPE = "routing-type";
  private static final String FILTER = "filter-string";
  private static final String DURABLE = "durable";
  private static final String AUTO_CREATE_ADDRESS = "auto-create-address";

  /** The keys of a queue configuration that each positional form fills. */
  private static final Map<String, List<String>> FORMS =
      Map.of(
          "ss", List.of(ADDRESS, NAME),
          "sss", List.of(ADDRESS, NAME, ROUTING_TYPE),
          "ssb", List.of(ADDRESS, NAME, DURABLE),
          "ssbs", List.of(ADDRESS, NAME, DURABLE, ROUTING_TYPE),
          "sssb", List.of(ADDRESS, NAME, FILTER, DURABLE),
          "sssbs", List.of(ADDRESS, NAME, FILTER, DURABLE, ROUTING_TYPE),
          "ssssbnbb",
              List.of(
                  ADDRESS,
                  ROUTING_TYPE,
                  NAME,
                  FILTER,
                  DURABLE,
                  "max-consumers",
                  "purge-on-no-consumers",
                  AUTO_CREATE_ADDRESS));

  private static final List<String> UPDATE_FORM =
      List.of(NAME, ROUTING_TYPE, "max-consumers", "purge-on-no-consumers");

  private QueueOperations() {}

  static CompletableFuture<?> perform(Management management, Arguments arguments) {
    List<String> keys = FORMS.get(arguments.form());
    QueueSpec spec = spec(keys == null ? arguments.expect("s", "sb") : arguments, keys);
    boolean ignoreExisting = keys == null && arguments.flag(1);
    return management
        .createQueue(spec)
        .exceptionallyCompose(
            failure ->
                ignoreExisting
                        && failure instanceof BrokerException refusal
                        && refusal.reason() == Reason.QUEUE_EXISTS
                    ? management.queue(spec.name())
                    : failedFuture(failure))
        .thenApply(queue -> keys == null ? json(queue) : describe(queue));
  }

  /** It takes JSON, or a name and values that are each null to stay as they are. */
  static CompletableFuture<?> update(Management management, Arguments arguments) {
    boolean isJson = arguments.size() == 1;
    QueueSpec spec =
        spec(
            isJson ? arguments : arguments.expect("ssss", "ssns", "sssb", "ssnb"),
            isJson ? null : UPDATE_FORM);
    return management
        .queue(spec.name())
        .thenCompose(
            queue -> {
              if ((spec.routingType() != null && spec.routingType() != queue.routingType())
                  || (spec.filter() != null && !spec.filter().equals(queue.filter())))
                throw new IllegalArgumentException(
                    "A queue keeps its routing type and its filter. Make another queue, and move the messages there.");
              return management.updateQueue(spec.name(), spec.settings());
            })
        .thenApply(queue -> isJson ? json(queue) : describe(queue));
  }

  static String describe(QueueView queue) {
    return "Queue [name=%s, address=%s, routingType=%s%s, durable=%s, maxConsumers=%s, purgeOnNoConsumers=%s]"
        .formatted(
            queue.name(),
            queue.address(),
            queue.routingType(),
            queue.filter() == null ? "" : ", filter=" + queue.filter(),
            queue.lifetime() == Lifetime.DURABLE,
            QueueResource.attribute("maxconsumers", queue),
            QueueResource.attribute("purgeonnoconsumers", queue));
  }

  private static String json(QueueView queue) {
    return Resource.json(
        Map.of(
            NAME, queue.name(),
            ADDRESS, queue.address(),
            ROUTING_TYPE, queue.routingType(),
            DURABLE, queue.lifetime() == Lifetime.DURABLE));
  }

  static RoutingType routingType(String text) {
    return Quantities.choice(text, RoutingType.class);
  }

  /** Without keys, the first argument is JSON. */
  private static QueueSpec spec(Arguments arguments, @Nullable List<String> keys) {
    Map<String, JsonNode> given = new HashMap<>();
    if (keys == null) Arguments.parse(arguments.text(0)).forEachEntry(given::put);
    else for (int i = 0; i < keys.size(); i++) given.put(keys.get(i), arguments.values().get(i));
    Map<String, String> texts = new HashMap<>();
    given.forEach((key, value) -> texts.put(key, value.isNull() ? "" : value.asString()));
    texts.values().removeIf(String::isEmpty);
    String name = texts.getOrDefault(NAME, "");
    String type = texts.get(ROUTING_TYPE);
    // Clients also send what only describes their own object, such as "transient".
    Map<String, String> settings = new HashMap<>(texts);
    settings
        .keySet()
        .retainAll(Catalogue.of(QueueSettings.class).stream().map(Setting::name).toList());
    return new QueueSpec(
        name,
        texts.getOrDefault(ADDRESS, name),
        type == null ? null : routingType(type),
        texts.get(FILTER),
        Quantities.flag(texts.getOrDefault(DURABLE, "true")) ? Lifetime.DURABLE : Lifetime.PROCESS,
        false,
        Settings.of(settings));
  }
}
