package io.letomq.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example dialect, compiled against the distribution alone and put into an instance's lib. */
class OutsideDialectTest {
  private static final Path EXAMPLE =
      BrokerProcess.CHECKOUT.resolve("examples/sqlite/src/main").toAbsolutePath();

  @Test
  void aJarInLibBringsADatabase(@TempDir Path classes) throws Exception {
    try (BrokerProcess broker =
        BrokerProcess.on(Store.H2).storeKeys("url: jdbc:sqlite:data/leto.db").create()) {
      assertThat(broker.leto("db", "status").stderr()).contains("the jar of its dialect in lib/");
      build(classes, Files.createDirectories(broker.instance().resolve("lib")));

      try (var connection = broker.start().connect(Client.AMQP)) {
        var session = connection.createSession();
        session
            .createProducer(session.createQueue("orders"))
            .send(session.createTextMessage("order 7"));
      }
      assertThat(broker.leto("db", "query", "select body_text from messages").output())
          .contains("order 7");
      assertThat(broker.stop()).isZero();
      try (var connection = broker.start().connect(Client.AMQP)) {
        var session = connection.createSession();
        var message =
            session.createConsumer(session.createQueue("orders")).receive(Wait.PATIENCE.toMillis());
        assertThat(message.getBody(String.class)).isEqualTo("order 7");
      }
    }
  }

  private static void build(Path classes, Path lib) throws Exception {
    Path driver =
        Path.of(org.sqlite.JDBC.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Files.copy(driver, lib.resolve(driver.getFileName()));
    Path leto = BrokerProcess.LAUNCHER.getParent().resolveSibling("lib/leto-cli.jar");
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none", "-d", classes.toString(), "-cp", leto + File.pathSeparator + driver));
    try (Stream<Path> files = Files.walk(EXAMPLE)) {
      files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(arguments::add);
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    String[] packing = {
      "-cf",
      lib.resolve("sqlite-dialect.jar").toString(),
      "-C",
      classes.toString(),
      ".",
      "-C",
      EXAMPLE.resolve("resources").toString(),
      "."
    };
    assertThat(
            java.util.spi.ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, packing))
        .isZero();
  }
}
