package io.letomq.core.message;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** The two halves of {@code address::queue}; the queue is null in a bare name. */
public record QualifiedName(String address, @Nullable String queue) {
  private static final String SEPARATOR = "::";

  public static QualifiedName parse(String name) {
    int at = name.indexOf(SEPARATOR);
    return at < 0
        ? new QualifiedName(name, null)
        : new QualifiedName(name.substring(0, at), name.substring(at + SEPARATOR.length()));
  }

  public String queueOrAddress() {
    return requireNonNullElse(queue, address);
  }
}
