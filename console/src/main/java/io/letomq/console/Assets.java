package io.letomq.console;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's files, which hold no data and so need no login. */
final class Assets {
  private static final String OWN = "/io/letomq/console/web/";
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final Pattern NAME =
      Pattern.compile("[\\w-]+(?:\\.[a-z]+)*\\.(html|css|js|svg|json)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "svg", "image/svg+xml",
          "json", "application/json");

  private Assets() {}

  static void addTo(Routes routes) {
    routes.page("/", request -> file(OWN, "index.html"));
    routes.page("/console", request -> Response.redirect("./"));
    routes.page("/assets/{file}", request -> file(OWN, request.segments().get(1)));
    routes.page("/assets/uplot/{file}", request -> file(UPLOT, request.segments().get(2)));
  }

  static Response openApi() {
    return file("/io/letomq/console/", "openapi.json");
  }

  private static Response file(String folder, String name) {
    Matcher parts = NAME.matcher(name);
    try (InputStream content =
        parts.matches() ? Assets.class.getResourceAsStream(folder + name) : null) {
      if (content == null) return Response.text(404, "There is no such page.");
      return Response.of(200, requireNonNull(TYPES.get(parts.group(1))), content.readAllBytes());
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }
}
