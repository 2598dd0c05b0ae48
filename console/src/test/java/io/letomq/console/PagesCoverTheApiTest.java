package io.letomq.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/**
 * Anything that the API does can be done in the console. Scripts put their paths together as they
 * run, so an operation counts as used if one script has its method and the last word of its path.
 */
class PagesCoverTheApiTest {
  /** Health and metrics are for machines too, but lie outside /api and its description. */
  private static final Map<String, String> FOR_MACHINES =
      Map.of("GET /api/openapi.json", "it describes the API to tools");

  private static final List<String> SCRIPTS = new ArrayList<>();

  @BeforeAll
  static void readScripts() throws Exception {
    Path folder = Path.of(Assets.class.getResource("web/app.js").toURI()).getParent();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".js")).toList())
        SCRIPTS.add(Files.readString(file).replace("queuePath(", "/queues/${("));
    }
  }

  @Test
  void everyOperationHasAPageOrIsForMachines() {
    List<String> operations = new ArrayList<>();
    JsonMapper.shared()
        .readTree(Assets.openApi().body())
        .path("paths")
        .forEachEntry(
            (path, methods) ->
                methods
                    .propertyNames()
                    .forEach(
                        method -> operations.add(method.toUpperCase(Locale.ROOT) + " " + path)));
    assertThat(operations.stream().filter(operation -> !isUsed(operation)))
        .containsExactlyInAnyOrderElementsOf(FOR_MACHINES.keySet());
  }

  @Test
  void anOperationThatNoPageCallsIsNoticed() {
    assertThat(
            List.of(
                "POST /api/queues/{name}/compact",
                "PUT /api/diverts/{name}",
                "GET /api/tokens/{id}"))
        .noneMatch(PagesCoverTheApiTest::isUsed);
  }

  private static boolean isUsed(String operation) {
    String method = operation.substring(0, operation.indexOf(' '));
    String word = Pattern.quote(operation.replaceAll("/\\{\\w+}$", "").replaceAll(".*/", ""));
    // After a slash; or alone in quotes, or as a key, for a script to put after one.
    Pattern mention =
        Pattern.compile(
            (operation.endsWith("}") ? "/%1$s/\\$\\{" : "(?<!\\.)/%1$s['`?]").formatted(word)
                + "|'%1$s'|\\b%1$s: \\{".formatted(word));
    return SCRIPTS.stream()
        .anyMatch(
            script ->
                (method.equals("GET") || script.contains("'" + method + "'"))
                    && mention.matcher(script).find());
  }
}
