package io.letomq.managementprotocol.internal;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.json.JsonMapper;

/**
 * Something that a request names. A result is a JSON value, or an empty {@link Optional} for none.
 */
interface Resource {
  List<String> attributes();

  /** Reads an attribute, by its name in any letter case. */
  CompletableFuture<?> attribute(String name);

  CompletableFuture<?> invoke(String operation, Arguments arguments);

  static CompletableFuture<?> withoutResult(CompletableFuture<?> work) {
    return work.thenApply(unused -> Optional.empty());
  }

  static String json(Object value) {
    return JsonMapper.shared().writeValueAsString(value);
  }

  static IllegalArgumentException unknown(String kind, String name) {
    return new IllegalArgumentException(
        "There is no %s '%s'. docs/operations.md lists those that Leto has.".formatted(kind, name));
  }
}
