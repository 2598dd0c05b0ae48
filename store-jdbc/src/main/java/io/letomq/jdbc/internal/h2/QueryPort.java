package io.letomq.jdbc.internal.h2;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.QueryResult;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets {@code leto db query} read an embedded database that this process holds. The query runs in
 * the asker's process, since H2 sets no bound on its memory; this one only keeps the file readable
 * meanwhile. It listens on loopback, and answers only those who can read its token, in a file
 * beside the database.
 */
public final class QueryPort implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(QueryPort.class);
  private static final String FILE = "query-port";
  private static final int TOKEN_BYTES = 32;
  private static final int HOLD_MS = 2 * H2Dialect.QUERY_TIMEOUT_SECONDS * 1000;
  private static final int REQUEST_TIMEOUT_MS = 2000;

  private final H2Dialect dialect;
  private final Path file;
  private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private final byte[] token = new byte[TOKEN_BYTES];

  public QueryPort(H2Dialect dialect, Path database, Executor thread) throws IOException {
    this.dialect = dialect;
    file = fileFor(database);
    new SecureRandom().nextBytes(token);
    // A temporary file is readable by its owner alone.
    Path draft = Files.createTempFile(file.getParent(), FILE, null);
    Files.write(
        draft, new BinaryWriter(64).number(server.getLocalPort()).bytes(token).toByteArray());
    Files.move(draft, file, java.nio.file.StandardCopyOption.ATOMIC_MOVE);
    thread.execute(this::serve);
  }

  /** Asks the process that holds the database. Empty if that is no broker. */
  public static Optional<QueryResult> ask(Path database, String query, int maxRows)
      throws IOException, SQLException {
    BinaryReader where;
    try {
      where = new BinaryReader(Files.readAllBytes(fileFor(database)));
    } catch (NoSuchFileException none) {
      return Optional.empty();
    }
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), (int) where.number())) {
      socket.getOutputStream().write(where.bytes());
      BinaryReader answer = new BinaryReader(socket.getInputStream().readAllBytes());
      if (!answer.hasRemaining()) throw new IOException("the broker gave no answer");
      Schema schema = new Schema(Scripts.H2, answer.text());
      return Optional.of(H2Dialect.queryFile(database, schema, answer.text(), query, maxRows));
    } catch (SQLException refusal) {
      throw new SQLException(Jdbc.summary(refusal), refusal.getSQLState(), refusal);
    }
  }

  private static Path fileFor(Path database) {
    return database.resolveSibling(database.getFileName() + "." + FILE);
  }

  private void serve() {
    while (!server.isClosed()) {
      try (Socket socket = server.accept()) {
        socket.setSoTimeout(REQUEST_TIMEOUT_MS);
        if (MessageDigest.isEqual(token, socket.getInputStream().readNBytes(TOKEN_BYTES)))
          holdFileFor(socket);
      } catch (IOException | SQLException broken) {
        LOG.debug("A query was broken off", broken);
      }
    }
  }

  /** Until the asker closes its socket. */
  private void holdFileFor(Socket asker) throws IOException, SQLException {
    String password;
    Runnable release;
    try (Connection connection = dialect.connect()) {
      password = dialect.admitReader(connection);
      release = H2File.retainVersions(connection);
    }
    try {
      asker
          .getOutputStream()
          .write(new BinaryWriter(128).text(dialect.schema().name()).text(password).toByteArray());
      asker.shutdownOutput();
      asker.setSoTimeout(HOLD_MS);
      asker.getInputStream().read();
    } finally {
      release.run();
    }
  }

  @Override
  public void close() {
    try (server) {
      Files.deleteIfExists(file);
    } catch (IOException error) {
      LOG.debug("Could not remove {}", file, error);
    }
  }
}
