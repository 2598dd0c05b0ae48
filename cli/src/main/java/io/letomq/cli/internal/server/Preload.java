package io.letomq.cli.internal.server;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads classes while a node stands by, so that its first clients do not wait for that. */
final class Preload {
  private static final Logger LOG = LoggerFactory.getLogger(Preload.class);
  private static final String SUFFIX = ".class";

  private Preload() {}

  /** Loads Leto's own classes from the jars that these are in, on a thread of its own. */
  static void inBackground(List<Class<?>> anchors) {
    Thread thread = new Thread(() -> anchors.forEach(Preload::loadJarOf), "leto-preload");
    thread.setDaemon(true);
    thread.start();
  }

  private static void loadJarOf(Class<?> anchor) {
    try {
      Path location = Path.of(anchor.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (!Files.isRegularFile(location)) return;
      try (JarFile jar = new JarFile(location.toFile())) {
        for (JarEntry entry : Collections.list(jar.entries())) {
          String name = entry.getName().replace('/', '.');
          if (name.startsWith("io.letomq.") && name.endsWith(SUFFIX)) {
            Class.forName(name.replace(SUFFIX, ""), true, anchor.getClassLoader());
          }
        }
      }
    } catch (IOException | URISyntaxException | ClassNotFoundException failure) {
      LOG.debug("Could not load the classes beside {} ahead of their use", anchor, failure);
    }
  }
}
