package io.letomq.managementprotocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.Body;
import java.util.Arrays;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An operation's arguments. Many operations have several forms, told apart by their types. */
record Arguments(String operation, JsonNode values) {
  static Arguments of(String operation, Body body) {
    String text = "";
    if (body instanceof Body.Text given) text = requireNonNullElse(given.text(), "");
    else if (body instanceof Body.Bytes given) text = new String(given.bytes(), UTF_8);
    JsonNode values = parse(text.isBlank() ? "[]" : text);
    if (!values.isArray())
      throw new IllegalArgumentException("The body must be a JSON array of arguments.");
    return new Arguments(operation, values);
  }

  static JsonNode parse(String text) {
    try {
      return JsonMapper.shared().readTree(text);
    } catch (JacksonException malformed) {
      throw new IllegalArgumentException(
          "The arguments are not JSON: " + malformed.getOriginalMessage(), malformed);
    }
  }

  int size() {
    return values.size();
  }

  /** A letter for each argument: b for a boolean, n for a number, s for a text or null. */
  String form() {
    return values
        .valueStream()
        .map(value -> value.isBoolean() ? "b" : value.isNumber() ? "n" : "s")
        .collect(Collectors.joining());
  }

  /** Refuses any other form, since guessing could turn "these messages" into "all messages". */
  Arguments expect(String... forms) {
    if (Arrays.asList(forms).contains(form())) return this;
    throw new IllegalArgumentException(
        "%s does not take these %d arguments. Check their number and types."
            .formatted(operation, size()));
  }

  /** Empty if it is null or absent. */
  String text(int index) {
    JsonNode value = values.path(index);
    if (value.isContainer())
      throw new IllegalArgumentException(
          "Argument %d of %s must be a text.".formatted(index + 1, operation));
    return value.isString() ? value.stringValue() : "";
  }

  /** False if it is absent. */
  boolean flag(int index) {
    return values.path(index).booleanValue(false);
  }

  long number(int index) {
    return values.path(index).longValue();
  }
}
