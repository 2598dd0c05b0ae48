package io.letomq.it.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The folder of {@code src/test/stores} with what one release wrote, in each format. */
record ReleasedStores(String release) {
  private static final Path ROOT =
      BrokerProcess.CHECKOUT.resolve("it/src/test/stores").toAbsolutePath();
  private static final Path SCRIPTS =
      BrokerProcess.CHECKOUT.resolve("migrations/src/main/resources/io/letomq/migrations/schema");

  static List<ReleasedStores> all() throws IOException {
    try (Stream<Path> folders = Files.list(ROOT)) {
      return folders
          .sorted()
          .map(each -> new ReleasedStores(each.getFileName().toString()))
          .toList();
    }
  }

  /** A line for each Flyway script of this build, with its digest. */
  static List<String> presentScripts() throws Exception {
    List<String> lines = new ArrayList<>();
    for (Path script : filesIn(SCRIPTS)) {
      if (!script.getFileName().toString().startsWith("V")) continue;
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(script));
      lines.add(HexFormat.of().formatHex(digest) + "  " + SCRIPTS.relativize(script));
    }
    return lines;
  }

  /** The broker's schema as plain statements. */
  static String dump(TestDatabase database) {
    String login = "postgresql://%s:%s@".formatted(database.user(), database.password());
    String uri = database.url().replace("jdbc:postgresql://", login);
    return PrivatePostgres.tool("pg_dump", "--schema=leto", "--no-owner", "--inserts", "-d", uri)
        // Commands for psql alone, with a key that differs each time.
        .replaceAll("(?m)^\\\\(un)?restrict .*\n", "");
  }

  Path folder() {
    return ROOT.resolve(release);
  }

  Path scripts() {
    return folder().resolve("flyway-scripts.sha256");
  }

  /** Keeps a stopped broker's store. */
  void save(Store kind, BrokerProcess broker) throws IOException {
    if (kind == Store.POSTGRES) {
      compress(dump(broker.database()).getBytes(UTF_8), file(kind));
      return;
    }
    Files.deleteIfExists(file(kind));
    try (FileSystem zip = FileSystems.newFileSystem(file(kind), Map.of("create", true))) {
      copy(broker.instance().resolve("data"), zip.getPath("/"));
    }
  }

  /** A broker that has not started yet, on a copy of the store. */
  BrokerProcess restore(Store kind) throws Exception {
    BrokerProcess broker = BrokerProcess.on(kind).create();
    if (kind == Store.POSTGRES) {
      try (var sql = broker.database().connect()) {
        sql.createStatement().execute(new String(expand(file(kind)), UTF_8));
      }
    } else {
      try (FileSystem zip = FileSystems.newFileSystem(file(kind))) {
        copy(zip.getPath("/"), broker.instance().resolve("data"));
      }
    }
    return broker;
  }

  void saveArchive(byte[] archive) throws IOException {
    compress(archive, folder().resolve("archive.leto.gz"));
  }

  byte[] archive() throws IOException {
    return expand(folder().resolve("archive.leto.gz"));
  }

  static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private Path file(Store kind) {
    return folder()
        .resolve(
            switch (kind) {
              case JOURNAL -> "journal.zip";
              case H2 -> "h2.zip";
              case POSTGRES -> "postgresql.sql.gz";
              case MARIADB, NONE ->
                  throw new IllegalArgumentException("no release has stored " + kind);
            });
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path file : filesIn(from)) {
      if (file.toString().endsWith(".spare")) continue;
      Path copy = to.resolve(from.relativize(file).toString());
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  private static void compress(byte[] content, Path file) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(content);
    }
  }

  private static byte[] expand(Path file) throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      return in.readAllBytes();
    }
  }
}
