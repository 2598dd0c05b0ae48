package io.letomq.jdbc.internal.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Destination;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.core.message.RoutingType;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/**
 * The properties and headers that send() was given, as the script V6 describes them. Properties by
 * which JMS programs set a header are taken out and become that header, unless its own argument was
 * given too. A value that the header cannot hold stays a property.
 */
final class OutboxProperties {
  /**
   * PostgreSQL writes a number out in full, so one may be as long as send() lets the properties be.
   */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNumberLength(32 * 1024).build())
          .build();

  private static final Predicate<String> IS_INT =
      Pattern.compile("-?[0-9]{1,9}").asMatchPredicate();
  private static final Predicate<String> IS_TIME =
      Pattern.compile("[0-9]{1,15}").asMatchPredicate();
  private static final int DUPLICATE_ID_BYTES = 255;

  private final Map<String, Object> values = new HashMap<>();
  private final Map<String, Object> arguments = new HashMap<>();

  OutboxProperties(String json) {
    if (json.equals("[{}]")) return;
    try (JsonParser in = JSON.createParser(ObjectReadContext.empty(), json)) {
      if (in.nextToken() == JsonToken.START_ARRAY) in.nextToken();
      readObject(in, values);
      if (in.nextToken() == JsonToken.START_OBJECT) readObject(in, arguments);
    }
  }

  private static void readObject(JsonParser in, Map<String, Object> into) {
    for (String name = in.nextName(); name != null; name = in.nextName()) {
      JsonToken token = in.nextToken();
      if (token.isNumeric()) into.put(name, number(in.getString()));
      else if (token.isBoolean()) into.put(name, in.getBooleanValue());
      else if (token == JsonToken.VALUE_STRING) into.put(name, in.getString());
    }
  }

  @Nullable RoutingType routingType() {
    String name = argument("routing_type");
    return name == null ? null : RoutingType.valueOf(name.toUpperCase(Locale.ROOT));
  }

  @Nullable String contentType() {
    return argument("content_type");
  }

  @Nullable String takeGroupId() {
    return take(argument("group_id"), id -> !id.isEmpty(), "JMSXGroupID", "_AMQ_GROUP_ID");
  }

  int takeGroupSequence() {
    String sequence = take(null, IS_INT, "JMSXGroupSeq", "_AMQ_GROUP_SEQUENCE");
    return sequence == null ? 0 : Integer.parseInt(sequence);
  }

  long takeDeliveryTime(long argumentMs) {
    String time = take(null, IS_TIME, "_AMQ_SCHED_DELIVERY");
    return argumentMs != 0 || time == null ? argumentMs : Long.parseLong(time);
  }

  @Nullable String takeDuplicateId(@Nullable String argument) {
    return take(
        argument,
        id -> !id.isEmpty() && id.getBytes(UTF_8).length <= DUPLICATE_ID_BYTES,
        "_AMQ_DUPL_ID");
  }

  @Nullable String takeCorrelationId(@Nullable String argument) {
    return take(argument, any -> true, "JMSCorrelationID");
  }

  @Nullable String takeType() {
    return take(argument("type"), any -> true, "JMSType");
  }

  /** A bare name is a queue's, which JMS clients need to be told. */
  @Nullable Destination takeReplyTo() {
    String name =
        take(
            argument("reply_to"),
            text -> !JmsPrefixes.REPLY_TO.strip(text).name().isEmpty(),
            "JMSReplyTo");
    if (name == null) return null;
    Destination replyTo = JmsPrefixes.REPLY_TO.strip(name);
    return replyTo.routingType() == null ? Destination.of(name, RoutingType.ANYCAST) : replyTo;
  }

  Map<String, Object> remaining() {
    return values;
  }

  private @Nullable String argument(String name) {
    return (String) arguments.get(name);
  }

  private @Nullable String take(
      @Nullable String argument, Predicate<String> fits, String... names) {
    String header = argument;
    for (String name : names) {
      Object value = values.get(name);
      if (value == null || !fits.test(value.toString())) continue;
      values.remove(name);
      if (header == null) header = value.toString();
    }
    return header;
  }

  private static Object number(String digits) {
    try {
      return new BigDecimal(digits).longValueExact();
    } catch (ArithmeticException notWhole) {
      return Double.valueOf(digits);
    }
  }
}
