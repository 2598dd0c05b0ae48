package io.letomq.core.message;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** W3C trace context, which is two text properties in every protocol. */
public final class TraceContext {
  private static final String PARENT = "traceparent";
  private static final List<String> FIELDS = List.of(PARENT, "tracestate");

  private TraceContext() {}

  /** A message's fields, or none if it has no context or cannot be read. */
  public static Map<String, String> of(Message message) {
    Map<String, Object> properties;
    try {
      properties = message.envelope().properties();
    } catch (RuntimeException unreadable) {
      properties = Map.of();
    }
    Map<String, Object> notes = message.header().notes();
    Map<String, Object> source = notes.containsKey(PARENT) ? notes : properties;
    if (!source.containsKey(PARENT)) return Map.of();
    Map<String, String> fields = new HashMap<>();
    for (String field : FIELDS)
      if (source.get(field) instanceof String text) fields.put(field, text);
    return fields;
  }

  /** A message that was made from another stays in that one's trace, unless it has its own. */
  public static Message inherit(Message made, Message original) {
    Map<String, String> fields = of(original);
    return fields.isEmpty() || !of(made).isEmpty()
        ? made
        : made.withHeader(made.header().plusNotes(Map.copyOf(fields)));
  }
}
