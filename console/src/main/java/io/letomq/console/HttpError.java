package io.letomq.console;

import io.letomq.core.node.Node;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Ends a request with a status, and a text that names the cause and the remedy. */
final class HttpError extends RuntimeException {
  private final int status;
  private final Map<String, String> headers;

  HttpError(int status, String text) {
    this(status, text, Map.of());
  }

  HttpError(int status, String text, Map<String, String> headers) {
    super(text, null, false, false);
    this.status = status;
    this.headers = headers;
  }

  /** It ends the connection, so that a load balancer may lead the next one to the live node. */
  static HttpError notLive(Node node) {
    return new HttpError(
        503,
        "This node is not live: it is starting or standing by. "
            + node.storeWarning()
                .orElse(
                    "Ask the live one"
                        + node.liveNode().map(name -> ", '" + name + "'").orElse("")
                        + node.liveConsole().map(url -> ", at " + url).orElse("")
                        + "."),
        node.liveConsole()
            .map(url -> Map.of("connection", "close", "x-live-console", url))
            .orElse(Map.of("connection", "close")));
  }

  /** Throws again what is a fault and no refusal. */
  static Response response(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof HttpError refusal)
      return response(refusal.status, refusal.getMessage()).with(refusal.headers);
    if (cause instanceof BrokerException refusal)
      return response(statusOf(refusal.reason()), refusal.getMessage());
    if (cause instanceof TimeoutException)
      return response(
          504, "The store has not answered in time. A change will still be made when it does.");
    throw new CompletionException(cause);
  }

  private static Response response(int status, @Nullable String text) {
    return Json.response(status, Map.of("error", String.valueOf(text)));
  }

  static int statusOf(Reason reason) {
    return switch (reason) {
      case NOT_PERMITTED -> 403;
      case NO_SUCH_ADDRESS, NO_SUCH_QUEUE, NOT_FOUND -> 404;
      case QUEUE_EXISTS, QUEUE_IN_USE, WRONG_ROUTING_TYPE, ADDRESS_FULL -> 409;
      case MESSAGE_TOO_LARGE -> 413;
      case LIMIT_EXCEEDED -> 429;
      case SHUTTING_DOWN -> 503;
      default -> 400;
    };
  }
}
