package io.letomq.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An HTTP response. Its body is held whole, unless it has a stream. */
public record Response(
    int status, Map<String, String> headers, byte[] body, @Nullable BodyStream stream) {
  public Response(int status, Map<String, String> headers, byte[] body) {
    this(status, headers, body, null);
  }

  static Response of(int status, String contentType, byte[] body) {
    return new Response(status, Map.of("content-type", contentType), body);
  }

  static Response download(BodyStream bytes) {
    return new Response(
        200, Map.of("content-type", "application/octet-stream"), new byte[0], bytes);
  }

  static Response redirect(String location) {
    return new Response(302, Map.of("location", location), new byte[0]);
  }

  Response with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(headers);
    all.putAll(more);
    return new Response(status, all, body, stream);
  }

  public static Response text(int status, String line) {
    return of(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
  }
}
