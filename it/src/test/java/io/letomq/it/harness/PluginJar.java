package io.letomq.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Builds a user's code against the distribution alone, and puts it into an instance's lib. */
public final class PluginJar {
  private PluginJar() {}

  /**
   * @param main holds the folder java, and perhaps resources
   * @param libraries a class of each jar that it needs
   */
  public static void install(BrokerProcess broker, Path main, Class<?>... libraries)
      throws Exception {
    Path lib = Files.createDirectories(broker.instance().resolve("lib"));
    String classes = Files.createTempDirectory(broker.instance(), "classes").toString();
    String classPath =
        BrokerProcess.LAUNCHER.getParent().resolveSibling("lib/leto-cli.jar").toString();
    for (Class<?> library : libraries) {
      Path jar = Path.of(library.getProtectionDomain().getCodeSource().getLocation().toURI());
      classPath += File.pathSeparator + Files.copy(jar, lib.resolve(jar.getFileName()));
    }
    List<String> compiling =
        new ArrayList<>(List.of("-proc:none", "-d", classes, "-cp", classPath));
    try (Stream<Path> files = Files.walk(main.resolve("java"))) {
      files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(compiling::add);
    }
    run("javac", compiling);
    Path jar = lib.resolve(Path.of(classes).getFileName() + ".jar");
    List<String> packing = new ArrayList<>(List.of("-cf", jar.toString(), "-C", classes, "."));
    Path resources = main.resolve("resources");
    if (Files.exists(resources)) packing.addAll(List.of("-C", resources.toString(), "."));
    run("jar", packing);
  }

  private static void run(String tool, List<String> arguments) {
    ToolProvider provider = ToolProvider.findFirst(tool).orElseThrow();
    assertThat(provider.run(System.out, System.err, arguments.toArray(String[]::new))).isZero();
  }
}
