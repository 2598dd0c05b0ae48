package io.letomq.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads the broker from the jars within this one. Of the application it sees SLF4J, so that it logs
 * where the application does, and leto-broker-core, which an application with plug-ins has. Those
 * plug-ins and the broker must mean the same classes.
 */
final class BrokerClassLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private static final ClassLoader SHARED =
      new ClassLoader(ClassLoader.getPlatformClassLoader()) {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
          if (!name.startsWith("org.slf4j.") && !name.startsWith("io.letomq.core."))
            throw new ClassNotFoundException(name);
          return Class.forName(name, false, BrokerClassLoader.class.getClassLoader());
        }
      };

  BrokerClassLoader() throws IOException {
    super("leto", unpackedLibraries(), SHARED);
  }

  /** Java reads no jar within a jar. The copies go when the JVM ends. */
  private static URL[] unpackedLibraries() throws IOException {
    Path folder = Files.createTempDirectory("leto-embedded");
    folder.toFile().deleteOnExit();
    List<URL> urls = new ArrayList<>();
    try (InputStream list = resource("libraries.txt")) {
      for (String name : new String(list.readAllBytes(), UTF_8).split(",", -1)) {
        Path copy = folder.resolve(Path.of(name).getFileName());
        copy.toFile().deleteOnExit();
        try (InputStream jar = resource(name)) {
          Files.copy(jar, copy);
        }
        urls.add(copy.toUri().toURL());
      }
    }
    return urls.toArray(URL[]::new);
  }

  private static InputStream resource(String name) {
    return requireNonNull(BrokerClassLoader.class.getResourceAsStream(name), name);
  }
}
