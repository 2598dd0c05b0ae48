package io.letomq.cli.internal.logging;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.util.List;
import org.junit.jupiter.api.Test;

class LineLayoutTest {
  private static final String FORGERY = "x\r\n2026-01-01T00:00:00.000Z INFO  \u001b[2Jforged";

  @Test
  void aClientsTextCannotStartALine() {
    List<String> lines = layOut(FORGERY, new IllegalStateException(FORGERY)).lines().toList();
    assertThat(lines.get(0))
        .endsWith("WARN  saw x\\u000d\\n2026-01-01T00:00:00.000Z INFO  \\u001b[2Jforged");
    assertThat(lines.subList(1, lines.size()))
        .isNotEmpty()
        .allSatisfy(line -> assertThat(line).startsWith(" ").doesNotContain("\u001b"));
  }

  @Test
  void aPasswordInAUrlIsMasked() {
    Exception cause = new Exception("jdbc:h2:file:x;PASSWORD=hunter2");
    assertThat(layOut("amqp://ann:hunter2@host:1", cause))
        .contains("amqp://ann:****@host:1")
        .doesNotContain("hunter2");
  }

  private static String layOut(String text, Throwable thrown) {
    var logger = new LoggerContext().getLogger("test");
    return new LineLayout()
        .doLayout(new LoggingEvent("", logger, Level.WARN, "saw {}", thrown, new Object[] {text}));
  }
}
