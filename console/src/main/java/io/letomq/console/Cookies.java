package io.letomq.console;

import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import java.time.Duration;
import java.util.Map;

/**
 * The console's cookies, which no script can read.
 *
 * @param secure whether the port speaks HTTPS
 */
record Cookies(boolean secure) {
  /** Empty if the request has none of this name. */
  static String value(Request request, String name) {
    return ServerCookieDecoder.LAX.decode(request.headers().get("cookie", "")).stream()
        .filter(cookie -> cookie.name().equals(withPort(request, name)))
        .map(Cookie::value)
        .findFirst()
        .orElse("");
  }

  Map<String, String> header(
      Request request, String name, String value, Duration life, String attributes) {
    return Map.of(
        "set-cookie",
        "%s=%s; Max-Age=%s; HttpOnly; %s%s"
            .formatted(
                withPort(request, name),
                value,
                life.toSeconds(),
                attributes,
                secure ? "; Secure" : ""));
  }

  /** Browsers share cookies among ports, and one machine may run several brokers. */
  private static String withPort(Request request, String name) {
    return name + "-" + request.headers().get("host", "").replaceAll("^.*:|\\D", "");
  }
}
