package io.letomq.jdbc.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StorePasswordTest {
  private static final Settings IN_A_FILE = Settings.of(Map.of("password-file", "secret"));

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"pä ss", "pä ss\n", "pä ss\r\n", "pä ss\r", "\uFEFFpä ss\r\n", "\n \npä ss\n\n"})
  void aFileGivesTheSameHoweverItWasSaved(String text) throws Exception {
    Files.writeString(folder.resolve("secret"), text);
    assertThat(new StorePassword(IN_A_FILE, folder).current()).isEqualTo("pä ss");
  }

  @Test
  void aFileWithoutAPasswordIsRefusedByName() throws Exception {
    StorePassword password = new StorePassword(IN_A_FILE, folder);
    assertThatThrownBy(password::current).hasMessageContaining("secret cannot be read");
    Files.writeString(folder.resolve("secret"), "\n");
    assertThatThrownBy(password::current).hasMessageContaining("secret is empty");
    Files.writeString(folder.resolve("secret"), "x".repeat(70_000));
    assertThatThrownBy(password::current).hasMessageContaining("larger than 64 KiB");
  }

  @Test
  void aPasswordBesideAFileIsRefused() {
    assertThatThrownBy(() -> new StorePassword(IN_A_FILE.with(JdbcSettings.PASSWORD, "x"), folder))
        .hasMessageContaining("not both");
  }
}
