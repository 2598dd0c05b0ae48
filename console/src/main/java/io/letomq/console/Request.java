package io.letomq.console;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * An HTTP request, read whole.
 *
 * @param segments its path's, decoded one by one, so that a name may hold a slash
 * @param executor the server's thread, for work that must not stay on the broker's loop
 */
public record Request(
    String method,
    List<String> segments,
    Map<String, List<String>> query,
    HttpHeaders headers,
    byte[] body,
    String remoteHost,
    Executor executor) {
  /** The first value of a query parameter, or empty. */
  String parameter(String name) {
    return query.getOrDefault(name, List.of("")).get(0);
  }

  long number(String parameter, long ifAbsent) {
    String text = parameter(parameter);
    return text.isEmpty() ? ifAbsent : number(text);
  }

  static long number(String text) {
    if (text.matches("\\d{1,18}")) return Long.parseLong(text);
    throw new HttpError(400, "'%s' must be a whole number.".formatted(text));
  }

  boolean changes() {
    return !method.equals("GET") && !method.equals("HEAD");
  }
}
