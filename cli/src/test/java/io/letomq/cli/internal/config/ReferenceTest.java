package io.letomq.cli.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keeps the tables of docs/configuration.md equal to the settings that the code declares. */
class ReferenceTest {
  private static final Path PAGE = Path.of("../docs/configuration.md");
  private static final String MARK =
      "<!-- The rest is generated: mvn -pl cli -am test -Dtest=ReferenceTest -Dleto.writeDocs -->\n";

  @Test
  void theManualListsEverySetting() throws IOException {
    String page = Files.readString(PAGE);
    StringBuilder expected = new StringBuilder(page.substring(0, page.indexOf(MARK)) + MARK);
    describe(new Schema().root, "", expected);
    if (Boolean.getBoolean("leto.writeDocs")) Files.writeString(PAGE, expected);
    assertThat(Files.readString(PAGE)).as(MARK).isEqualTo(expected.toString());
  }

  private static void describe(Section section, String path, StringBuilder page) {
    page.append("\n## ").append(path.isEmpty() ? "Top level" : "`" + path + "`").append("\n\n");
    if (!path.isEmpty()) {
      page.append(section.isList() ? "A list. " : "");
      page.append(escaped(section.description())).append("\n\n");
    }
    page.append("| Key | Default | Meaning |\n| --- | --- | --- |\n");
    for (Setting<?> setting : section.settings()) {
      String fallback = setting.defaultText().isEmpty() ? "" : "`" + setting.defaultText() + "`";
      if (fallback.isEmpty() && section.required().contains(setting)) fallback = "required";
      page.append(
          "| `%s` | %s | %s |\n"
              .formatted(setting.name(), fallback, escaped(setting.description())));
    }
    List<String> previousKeys = List.of();
    String previousPath = "";
    for (Section child : section.children()) {
      String childPath = path.isEmpty() ? child.key() : path + "." + child.key();
      if (child.keys().equals(previousKeys)) {
        page.append("\n## `%s`\n\n%s".formatted(childPath, escaped(child.description())));
        page.append(" The keys are those of `%s`.\n".formatted(previousPath));
      } else {
        describe(child, childPath, page);
      }
      previousKeys = child.keys();
      previousPath = childPath;
    }
  }

  private static String escaped(String text) {
    return text.replaceAll("[|*_<]", "\\\\$0");
  }
}
