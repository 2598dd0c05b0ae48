package io.letomq.console;

import io.letomq.core.selector.SelectorHint;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Adds "hint" to the answer of any request whose filter is valid and looks mistaken. */
final class FilterHint {
  private FilterHint() {}

  static Response addTo(Response response, Request request) {
    if (!"application/json".equals(response.headers().get("content-type"))) return response;
    Optional<String> hint = SelectorHint.of(filterOf(request));
    return hint.isPresent()
            && JsonMapper.shared().readTree(response.body()) instanceof ObjectNode answer
        ? Json.response(response.status(), answer.put("hint", hint.get()))
        : response;
  }

  private static String filterOf(Request request) {
    if (!request.changes()) return request.parameter("filter");
    try {
      return JsonMapper.shared().readTree(request.body()).path("filter").asString("");
    } catch (JacksonException notJson) {
      return "";
    }
  }
}
