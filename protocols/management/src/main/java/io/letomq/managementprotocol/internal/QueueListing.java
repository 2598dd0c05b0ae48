package io.letomq.managementprotocol.internal;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.management.QueueView;
import io.letomq.core.settings.Quantities;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The broker's {@code listQueues}: a page of the queues that match, with every value as text. */
final class QueueListing {
  private static final List<String> FIELDS =
      List.of(
          "name",
          "address",
          "filter",
          "durable",
          "paused",
          "temporary",
          "purgeOnNoConsumers",
          "consumerCount",
          "maxConsumers",
          "autoCreated",
          "routingType",
          "messagesAdded",
          "messageCount",
          "messagesAcked",
          "messagesExpired",
          "deliveringCount",
          "messagesKilled",
          "exclusive",
          "lastValue",
          "lastValueKey",
          "scheduledCount",
          "enabled",
          "ringSize",
          "internalQueue");

  private enum Test {
    CONTAINS,
    NOT_CONTAINS,
    EQUALS,
    NOT_EQUALS,
    GREATER_THAN,
    LESS_THAN
  }

  private QueueListing() {}

  /** The arguments are options as JSON, a page from 1, and its size. Either may be -1 for all. */
  static String of(List<QueueView> queues, Arguments arguments) {
    JsonNode options = Arguments.parse(arguments.text(0));
    String sortField =
        options.path("sortField").asString(options.path("sortColumn").asString("name"));
    Comparator<QueueView> order =
        (left, right) -> compare(value(left, sortField), text(right, sortField));
    if (options.path("sortOrder").asString("").equalsIgnoreCase("desc")) order = order.reversed();
    List<QueueView> matching = queues.stream().filter(filter(options)).sorted(order).toList();
    Stream<QueueView> page = matching.stream();
    long number = arguments.number(1);
    long size = number > 0 ? arguments.number(2) : -1;
    if (size >= 0) page = page.skip(Math.multiplyExact(number - 1, size)).limit(size);
    return Resource.json(
        Map.of("count", matching.size(), "data", page.map(QueueListing::row).toList()));
  }

  private static Predicate<QueueView> filter(JsonNode options) {
    String field = options.path("field").asString("");
    String operation = options.path("operation").asString("");
    String wanted = options.path("value").asString("");
    if (field.isBlank() || operation.isBlank()) return queue -> true;
    return switch (Quantities.choice(operation, Test.class)) {
      case CONTAINS -> queue -> text(queue, field).contains(wanted);
      case NOT_CONTAINS -> queue -> !text(queue, field).contains(wanted);
      case EQUALS -> queue -> text(queue, field).equals(wanted);
      case NOT_EQUALS -> queue -> !text(queue, field).equals(wanted);
      case GREATER_THAN -> queue -> compare(value(queue, field), wanted) > 0;
      case LESS_THAN -> queue -> compare(value(queue, field), wanted) < 0;
    };
  }

  private static int compare(Object value, String other) {
    return value instanceof Number number
        ? Long.compare(number.longValue(), Long.parseLong(other))
        : value.toString().compareTo(other);
  }

  private static Map<String, String> row(QueueView queue) {
    Map<String, String> row = new LinkedHashMap<>();
    FIELDS.forEach(field -> row.put(field, text(queue, field)));
    return row;
  }

  private static String text(QueueView queue, String field) {
    return value(queue, field).toString();
  }

  private static Object value(QueueView queue, String field) {
    Object value = QueueResource.attribute(field.replace("_", ""), queue);
    return value instanceof Optional<?> optional
        ? requireNonNullElse(optional.orElse(null), "")
        : value;
  }
}
