package io.letomq.console;

import io.letomq.core.session.BrokerException;
import java.util.Map;
import java.util.concurrent.CompletionException;

/** A failed read. Jolokia reports it in the body, under HTTP's status 200. */
final class JolokiaError extends RuntimeException {
  private final int status;
  private final String type;

  /** The type is the exception that a JVM would throw, by which clients tell errors apart. */
  JolokiaError(int status, String type, String text) {
    super(text, null, false, false);
    this.status = status;
    this.type = type;
  }

  static JolokiaError invalid(String text) {
    return new JolokiaError(400, "java.lang.IllegalArgumentException", text);
  }

  static JolokiaError noSuchMBean(String text) {
    return new JolokiaError(404, "javax.management.InstanceNotFoundException", text);
  }

  static JolokiaError noSuchAttribute(String name) {
    return new JolokiaError(
        404,
        "javax.management.AttributeNotFoundException",
        "There is no attribute '%s'. Read the MBean without one to see them all.".formatted(name));
  }

  /** Throws again what fails the whole HTTP request. */
  static Map<String, Object> answer(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof JolokiaError error) return error.answer();
    if (cause instanceof BrokerException refusal && HttpError.statusOf(refusal.reason()) == 404)
      return noSuchMBean(String.valueOf(refusal.getMessage())).answer();
    throw new CompletionException(cause);
  }

  private Map<String, Object> answer() {
    return Map.of("status", status, "error_type", type, "error", String.valueOf(getMessage()));
  }
}
