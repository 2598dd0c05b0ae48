package io.letomq.console;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * One request in Jolokia's terms.
 *
 * @param attributes none means all
 * @param single whether the answer is one bare value, and not an object of them
 */
record JolokiaRead(String mbean, List<String> attributes, boolean single) {
  JolokiaRead {
    attributes = attributes.stream().distinct().toList();
  }

  /** From the segments of {@code read/MBEAN/ATTRIBUTE,ATTRIBUTE}. */
  static JolokiaRead ofPath(List<String> segments) {
    List<String> parts = unescaped(segments);
    check(parts.isEmpty() ? "" : parts.get(0), parts.size() > 3);
    List<String> attributes = parts.size() < 3 ? List.of() : List.of(parts.get(2).split(",", -1));
    return new JolokiaRead(
        parts.size() < 2 ? "" : parts.get(1), attributes, attributes.size() == 1);
  }

  static JolokiaRead ofJson(JsonNode request) {
    check(request.path("type").asString(""), !request.path("path").asString("").isEmpty());
    JsonNode asked = request.path("attribute");
    return new JolokiaRead(
        request.path("mbean").asString(""),
        asked.isString()
            ? List.of(asked.asString())
            : asked.valueStream().map(name -> name.asString("")).toList(),
        asked.isString());
  }

  private static void check(String type, boolean hasInnerPath) {
    if (!type.equalsIgnoreCase("read"))
      throw new JolokiaError(
          403,
          "java.lang.SecurityException",
          "Leto answers only Jolokia's read. For anything else, see /api/openapi.json.");
    if (hasInnerPath)
      throw JolokiaError.invalid(
          "Nothing may follow the attribute. Write a slash within a name as !/.");
  }

  /** In a path, ! makes the next character plain, even a slash. */
  private static List<String> unescaped(List<String> segments) {
    List<String> parts = new ArrayList<>();
    StringBuilder part = new StringBuilder();
    for (String segment : segments) {
      boolean escaped = false;
      for (int at = 0; at < segment.length(); at++) {
        escaped = !escaped && segment.charAt(at) == '!';
        if (!escaped) part.append(segment.charAt(at));
      }
      if (escaped) part.append('/');
      else if (!part.isEmpty()) {
        parts.add(part.toString());
        part.setLength(0);
      }
    }
    return parts;
  }
}
