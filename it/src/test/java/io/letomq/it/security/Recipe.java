package io.letomq.it.security;

import io.letomq.it.harness.BrokerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;

/** The examples of the manual, so that the tests run what readers copy. */
final class Recipe {
  private Recipe() {}

  /** The first YAML block that has this text. */
  static String with(String text) throws IOException {
    return Pattern.compile("(?s)```yaml\n(.*?)```")
        .matcher(Files.readString(BrokerProcess.CHECKOUT.resolve("docs/security.md")))
        .results()
        .map(block -> block.group(1))
        .filter(block -> block.contains(text))
        .findFirst()
        .orElseThrow();
  }
}
