package io.letomq.jdbc.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The role's password. Its file is read for each login, so that it can change at any time. */
public final class StorePassword {
  private static final int MOST_BYTES = 64 * 1024;
  private static final String INVALID_AUTHORIZATION = "28000";

  private final String given;
  private final @Nullable Path file;

  /**
   * @param instance where a relative path starts
   */
  public StorePassword(Settings settings, Path instance) {
    given = settings.get(JdbcSettings.PASSWORD);
    String name = settings.get(JdbcSettings.PASSWORD_FILE);
    file = name.isEmpty() ? null : instance.resolve(name);
    if (file != null && !given.isEmpty()) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "Give the database's password or its password-file, not both.");
    }
  }

  /**
   * Empty if there is none.
   *
   * @throws SQLException as for a refused login, if the file gives none
   */
  public String current() throws SQLException {
    if (file == null) return given;
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MOST_BYTES + 1);
    } catch (IOException unreadable) {
      throw refusal("cannot be read (" + unreadable.getClass().getSimpleName() + ")");
    }
    if (bytes.length > MOST_BYTES) throw refusal("is larger than 64 KiB");
    return new String(bytes, UTF_8)
        .replaceFirst("^\uFEFF", "")
        .lines()
        .filter(line -> !line.isBlank())
        .findFirst()
        .orElseThrow(() -> refusal("is empty"));
  }

  private SQLException refusal(String problem) {
    return new SQLException("the password-file " + file + " " + problem, INVALID_AUTHORIZATION);
  }
}
