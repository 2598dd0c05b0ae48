package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreRewriteTest {
  private static final Path FILE = Path.of("broker.yaml");
  private static final String URL = "jdbc:postgresql://new/leto";

  private static final String BEFORE =
      """
      # Our broker 😀
      name: orders
      store:   # where messages wait
        # The old server.
        type: jdbc
        url: jdbc:postgresql://old/leto  # ask the DBA
        password: ${LETO_UNSET:-old-secret}
        schema: shop  # ours
        old-snapshot-warning: 5m

      # Logins.
      security:
        allow-anonymous: true
      """;

  private static final String AFTER =
      """
      # Our broker 😀
      name: orders
      store:   # where messages wait
        # The old server.
        type: jdbc
        url: jdbc:postgresql://new/leto  # ask the DBA
        # ours
        old-snapshot-warning: 5m
        user: leto

      # Logins.
      security:
        allow-anonymous: true
      """;

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void theOldPlaceAndLoginGoAndCommentsTuningAndLineEndsStay(String lineEnd) throws IOException {
    assertThat(rewrite(BEFORE.replace("\n", lineEnd), URL)).isEqualTo(AFTER.replace("\n", lineEnd));
  }

  @Test
  void aByteOrderMarkMakesNoDifference() throws IOException {
    assertThat(rewrite("\ufeff" + BEFORE, URL)).isEqualTo(AFTER);
    assertThat(StoreRewrite.of(FILE, BEFORE.getBytes(UTF_16), keys(URL))).isEqualTo(AFTER);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# kept",
        "# kept\n---\n",
        "name: a # kept",
        "---\nname: a\n... # kept\n",
        "  name: a\n  ha:\n    lease: 5s\n# kept\n",
        "store: # kept\nname: a\n",
        "store: {} # kept\n",
        "store: ~ # kept\n",
        "STORE:\n    Type: Journal # kept\n    'Directory': x",
        "store:\n  directory: x # kept\n  journal-file-size: 1MiB\n",
        "store:\n  journal-type:\n  directory: >-\n    x\n\n# kept\nname: a\n",
        "store: {type: journal, directory: x} # kept\n",
        "store: {directory: x, # kept\n  type: journal}\n",
        "store: {type: jdbc, password: p, schema: s} # kept\n",
        "{name: a} # kept\n",
        "{} # kept\n",
        "{\"store\": {\"type\": \"jdbc\"}} # kept\n",
        "name: &n a\nstore:\n  type: jdbc\n  user: *n # kept\n",
        "addresses:\n  - name: a\n    anycast: [{name: a}] # kept\n"
      })
  void anyLayoutEndsWithExactlyTheNewKeys(String before) throws IOException {
    String url = "jdbc:postgresql://[::1]/l?a=${b}&c=' #\",{}\\";

    String after = rewrite(before, url);

    assertThat(after).contains("# kept");
    assertThat(Configuration.read("", after.getBytes(UTF_8), Path.of(""), Map.of()).store().texts())
        .isEqualTo(keys(url));
  }

  @Test
  void whatAnotherSectionNeedsIsNotEditedAway() {
    assertThatThrownBy(() -> rewrite("store:\n  type: jdbc\n  user: &u a\nname: *u\n", URL))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("without anchors");
  }

  private static String rewrite(String text, String url) throws IOException {
    return StoreRewrite.of(FILE, text.getBytes(UTF_8), keys(url));
  }

  private static Map<String, String> keys(String url) {
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put("type", "jdbc");
    keys.put("url", url);
    keys.put("user", "leto");
    return keys;
  }
}
