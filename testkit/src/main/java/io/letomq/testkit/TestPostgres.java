package io.letomq.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * One real PostgreSQL server for all the tests of a JVM: the one at {@code LETO_TEST_JDBC_URL}
 * (whose user and password, given in the URL, may create roles and databases), else a container if
 * a Docker engine answers, else a {@link PrivatePostgres}. Tests that harm the server make their
 * own.
 */
public final class TestPostgres {
  private static final TestPostgres SHARED = start();

  private final String adminUrl;
  private final List<TestDatabase> databases = new CopyOnWriteArrayList<>();

  private TestPostgres(String adminUrl) {
    this.adminUrl = adminUrl;
  }

  /** A fresh database, which lasts until the JVM ends. */
  public static TestDatabase newDatabase() {
    return SHARED.create();
  }

  private static TestPostgres start() {
    String given = System.getenv("LETO_TEST_JDBC_URL");
    if (given != null && !given.isBlank()) {
      TestPostgres borrowed = new TestPostgres(given);
      Runtime.getRuntime().addShutdownHook(new Thread(borrowed::dropDatabases));
      return borrowed;
    }
    boolean contained = PrivatePostgres.CHOSEN_PROGRAMS.isEmpty() && dockerAnswers();
    return new TestPostgres(contained ? startContainer() : new PrivatePostgres().adminUrl());
  }

  private static boolean dockerAnswers() {
    // Testcontainers takes seconds to find that there is none.
    boolean configured =
        System.getenv("DOCKER_HOST") != null
            || Files.exists(Path.of("/var/run/docker.sock"))
            || Files.exists(Path.of(System.getProperty("user.home"), ".docker", "run"));
    return configured && DockerClientFactory.instance().isDockerAvailable();
  }

  private static String startContainer() {
    PostgreSQLContainer container = new PostgreSQLContainer("postgres:15");
    // Testcontainers turns fsync off, which the store would rightly complain about.
    container.setCommand("postgres", "-c", "max_connections=300");
    container.start();
    return "jdbc:postgresql://%s:%d/postgres?user=%s&password=%s"
        .formatted(
            container.getHost(),
            container.getMappedPort(PostgreSQLContainer.POSTGRESQL_PORT),
            container.getUsername(),
            container.getPassword());
  }

  private TestDatabase create() {
    String serverUrl = adminUrl.replaceFirst("^(jdbc:postgresql://[^/?]*).*", "$1/");
    try (Connection admin = DriverManager.getConnection(adminUrl)) {
      TestDatabase database = TestDatabase.create(admin, serverUrl);
      databases.add(database);
      return database;
    } catch (SQLException e) {
      throw new IllegalStateException("cannot make a database at " + serverUrl, e);
    }
  }

  private void dropDatabases() {
    try (Connection admin = DriverManager.getConnection(adminUrl);
        Statement statement = admin.createStatement()) {
      for (TestDatabase database : databases) {
        statement.execute("drop database " + database.name() + " with (force)");
        statement.execute("drop role " + database.user());
      }
    } catch (SQLException e) {
      throw new IllegalStateException("cannot drop the tests' databases", e);
    }
  }
}
