package io.letomq.cli.internal.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The folder of an Artemis instance that a test writes. */
record ArtemisInstance(Path folder) {
  Path write(String name, String text) throws IOException {
    return Files.writeString(Files.createDirectories(folder.resolve("etc")).resolve(name), text);
  }

  Path writeCore(String core) throws IOException {
    return write(
        "broker.xml",
        "<configuration xmlns='urn:activemq' xmlns:xi='http://www.w3.org/2001/XInclude'><core xmlns='urn:activemq:core'>"
            + core
            + "</core></configuration>");
  }

  Conversion convert(String core, Map<String, String> environment) throws IOException {
    writeCore(core);
    return Conversion.of(folder, 0, Map.of(), false, environment);
  }

  Configuration read(Conversion conversion) {
    return Configuration.read("result", conversion.brokerYaml().getBytes(UTF_8), folder, Map.of());
  }
}
