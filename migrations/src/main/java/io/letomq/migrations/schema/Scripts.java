package io.letomq.migrations.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.zip.CRC32;

/**
 * A folder of Flyway scripts on the class path. In them, <code>${schema}</code> is the schema's
 * quoted name. Each folder numbers its own versions.
 *
 * @param home a class whose package holds the folder
 * @param files the scripts, oldest first. They are listed because Flyway is slow to find them
 */
public record Scripts(Class<?> home, String folder, List<String> files) {
  /** PostgreSQL and H2 keep their versions in step, so each has a file of every name. */
  private static final List<String> STORE =
      List.of(
          "V1__tables.sql",
          "V2__interface.sql",
          "V3__comments.sql",
          "V4__replica_identity.sql",
          "V5__send_gate.sql",
          "V6__send.sql",
          "V7__faster_commits.sql",
          "V8__acknowledge.sql",
          "V9__receive.sql",
          "V10__history.sql");

  public static final Scripts POSTGRESQL = new Scripts(Scripts.class, "postgresql", STORE);
  public static final Scripts H2 = new Scripts(Scripts.class, "h2", STORE);

  /** The table in PostgreSQL in which a cluster's members meet. */
  public static final Scripts CLUSTER =
      new Scripts(Scripts.class, "cluster", List.of("V1__members.sql"));

  public List<Integer> versions() {
    return files.stream().map(Scripts::versionOf).toList();
  }

  public int latest() {
    return versionOf(files.get(files.size() - 1));
  }

  /** Any file of the folder, as it is written. */
  public String text(String file) {
    try (InputStream in = home.getResourceAsStream(folder + "/" + file)) {
      return new String(requireNonNull(in, file).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int versionOf(String file) {
    return Integer.parseInt(file.substring(1, file.indexOf("__")));
  }

  static String descriptionOf(String file) {
    return file.substring(file.indexOf("__") + 2, file.lastIndexOf('.')).replace('_', ' ');
  }

  String location() {
    return "classpath:" + home.getPackageName().replace('.', '/') + "/" + folder;
  }

  /** Flyway's checksum, against which it checks the scripts before a later upgrade. */
  int checksum(String file) {
    CRC32 crc = new CRC32();
    text(file).lines().forEach(line -> crc.update(line.getBytes(UTF_8)));
    return (int) crc.getValue();
  }
}
