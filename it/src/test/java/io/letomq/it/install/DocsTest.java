package io.letomq.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocsTest {
  private static final Path ROOT = BrokerProcess.CHECKOUT;
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)#?([^)\\s]*)\\)");

  @Test
  void theReadmeAndTheIndexListEveryPage() throws IOException {
    String readme = Files.readString(ROOT.resolve("README.md"));
    String index = Files.readString(ROOT.resolve("docs/README.md"));
    assertThat(pagesIn("docs").stream().map(page -> page.getFileName().toString()))
        .filteredOn(page -> !page.equals("README.md"))
        .allSatisfy(page -> assertThat(readme).contains("(docs/" + page + ") |"))
        .allSatisfy(page -> assertThat(index).contains("(" + page));
  }

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    List<String> broken = new ArrayList<>();
    for (String folder : List.of(".", "docs", "examples")) {
      for (Path page : pagesIn(folder)) {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
          Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
          String anchor = link.group(2);
          if (!Files.exists(target) || !(anchor.isEmpty() || anchors(target).contains(anchor))) {
            broken.add(page.getFileName() + ": " + link.group());
          }
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  private static List<Path> pagesIn(String folder) throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve(folder))) {
      return files.filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip())
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }
}
