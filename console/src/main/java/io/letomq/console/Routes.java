package io.letomq.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Which handler answers which method and path. A segment in braces matches any. Fill it before the
 * server starts.
 */
public final class Routes {
  /** Called on the server's event loop, so it must not block. */
  @FunctionalInterface
  public interface Handler {
    CompletableFuture<Response> handle(Request request);
  }

  final Map<List<String>, Map<String, Handler>> byPath = new LinkedHashMap<>();
  private Handler otherwise =
      request -> completedFuture(Response.text(404, "There is no such page."));

  /** For a page that is answered at once. */
  void page(String path, Function<Request, Response> page) {
    add("GET", path, request -> completedFuture(page.apply(request)));
  }

  public Routes add(String method, String path, Handler handler) {
    byPath
        .computeIfAbsent(List.of(path.substring(1).split("/", -1)), unused -> new TreeMap<>())
        .put(method, handler);
    return this;
  }

  /** Answers the paths that no route has. */
  public void otherwise(Handler handler) {
    otherwise = handler;
  }

  CompletableFuture<Response> answer(Request request) {
    for (Map.Entry<List<String>, Map<String, Handler>> route : byPath.entrySet()) {
      if (!matches(route.getKey(), request.segments())) continue;
      Handler handler =
          route.getValue().get(request.method().equals("HEAD") ? "GET" : request.method());
      if (handler != null) return handler.handle(request);
      return completedFuture(
          new Response(
              405, Map.of("allow", String.join(", ", route.getValue().keySet())), new byte[0]));
    }
    return otherwise.handle(request);
  }

  private static boolean matches(List<String> pattern, List<String> segments) {
    return pattern.size() == segments.size()
        && IntStream.range(0, pattern.size())
            .allMatch(
                i -> pattern.get(i).startsWith("{") || pattern.get(i).equals(segments.get(i)));
  }
}
