package io.letomq.cli.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.FileWatcher;
import io.letomq.core.management.Management;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies edits of broker.yaml to a running broker. */
public record ConfigWatcher(Path file, Function<byte[], Configuration> reader, Server server) {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigWatcher.class);
  private static final Logger AUDIT = LoggerFactory.getLogger(Management.AUDIT_LOGGER);
  private static final Duration PERIOD = Duration.ofMillis(500);

  /** Starts watching. The content is what the file held when the server was made. */
  public FileWatcher start(byte[] content) {
    return new FileWatcher(file, content, PERIOD, this::edited, this::refused);
  }

  private void edited(byte[] content) {
    // A full disk or a slip leaves an empty file, which would mean no permissions and no diverts.
    if (new String(content, UTF_8).replace("\ufeff", "").isBlank())
      refused(file + " is empty or missing");
    else apply(reader.apply(content));
  }

  private void refused(String problem) {
    server.warn("The configuration stays as it was: " + problem);
  }

  private void apply(Configuration next) {
    // Its matches would mean something else to the running broker.
    if (!next.broker().wildcards().equals(server.configuration().broker().wildcards())) {
      refused("a change of wildcard-addresses needs a restart");
      return;
    }
    server.reconfigure(next);
    Stream.of(LOG, AUDIT).forEach(log -> log.info("Applied the edited {}", file));
    List<String> fixed = server.configuration().changesThatNeedARestart(next);
    if (fixed.isEmpty()) server.withdrawWarning();
    else
      server.warn(
          "These changes to the configuration need a restart: " + String.join(", ", fixed) + ".");
  }
}
