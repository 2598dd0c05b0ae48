package io.letomq.managementprotocol.internal;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.management.Management;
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
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The forms of the broker's {@code createQueue}. */
final class QueueCreation {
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

  private QueueCreation() {}

  static CompletableFuture<?> perform(Management management, Arguments arguments) {
    Map<String, JsonNode> given = new HashMap<>();
    List<String> keys = FORMS.get(arguments.form());
    if (keys == null) Arguments.parse(arguments.expect("s", "sb").text(0)).forEachEntry(given::put);
    else
      IntStream.range(0, keys.size())
          .forEach(i -> given.put(keys.get(i), arguments.values().get(i)));
    QueueSpec spec = spec(given);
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
        .thenApply(
            queue ->
                Resource.json(
                    Map.of(
                        NAME,
                        queue.name(),
                        ADDRESS,
                        queue.address(),
                        ROUTING_TYPE,
                        queue.routingType(),
                        DURABLE,
                        queue.lifetime() == Lifetime.DURABLE)));
  }

  static RoutingType routingType(String text) {
    return Quantities.choice(text, RoutingType.class);
  }

  private static QueueSpec spec(Map<String, JsonNode> given) {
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
