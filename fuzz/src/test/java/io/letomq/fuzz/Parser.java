package io.letomq.fuzz;

import io.letomq.amqp.internal.AmqpProtocol;
import io.letomq.coreprotocol.internal.CoreProtocol;
import io.letomq.journal.JournalTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Everything that is fuzzed. */
enum Parser {
  AMQP(() -> ConnectionTarget.of(new AmqpProtocol())),
  CORE(() -> ConnectionTarget.of(new CoreProtocol())),
  STOMP(StompTarget::new),
  MQTT(MqttTarget::new),
  OPENWIRE(OpenWireTarget::new),
  AMQP_MESSAGE(AmqpMessageTarget::new),
  CORE_MESSAGE(CoreMessageTarget::new),
  OPENWIRE_MESSAGE(OpenWireMessageTarget::new),
  SELECTOR(SelectorTarget::new),
  JOURNAL(JournalTarget::new),
  ARCHIVE(ArchiveTarget::new),
  ARTEMIS_EXPORT(ArtemisExportTarget::new);

  /** Relative to this module, which is where the tests and bin/fuzz run. */
  private static final Path INPUTS = Path.of("src/test/resources/inputs");

  private final Supplier<Target> target;

  Parser(Supplier<Target> target) {
    this.target = target;
  }

  static Parser named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  Target target() {
    return target.get();
  }

  /** Its seeds, the traffic recorded from stock clients, and each input that once found a fault. */
  List<byte[]> knownInputs() throws IOException {
    List<byte[]> inputs = new ArrayList<>(target().seeds());
    Path folder = INPUTS.resolve(toString());
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.sorted().toList()) inputs.add(Files.readAllBytes(file));
      }
    }
    return inputs;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
