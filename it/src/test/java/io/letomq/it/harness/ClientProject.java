package io.letomq.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.testkit.Commands;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * A folder of {@code src/test/clients}: a program whose libraries cannot share a class path with
 * the other tests. Its pom names them, and it runs in a class loader or a process of its own.
 */
public final class ClientProject {
  private static final Path SOURCES =
      BrokerProcess.CHECKOUT.resolve("it/src/test/clients").toAbsolutePath();

  /** Each of the JVMs that run tests side by side builds its own. */
  private static final Path BUILT =
      BrokerProcess.CHECKOUT
          .resolve("it/target/clients")
          .resolve(System.getProperty("leto.fork", ""))
          .toAbsolutePath();

  private final String classPath;

  /** Compiles the folder's sources and the shared ones named. */
  public ClientProject(String name, String... sharedSources) throws IOException {
    Path classes = Files.createDirectories(BUILT.resolve(name));
    String libraries = libraries(name);
    classPath = classes + File.pathSeparator + libraries;
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-encoding", "UTF-8", "-proc:none", "-cp", libraries, "-d", classes.toString()));
    try (Stream<Path> files = Files.list(SOURCES.resolve(name))) {
      files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(arguments::add);
    }
    for (String shared : sharedSources) {
      String source = Files.readString(SOURCES.resolve(shared));
      if (!libraries.contains("jakarta.jms")) source = source.replace("jakarta.jms", "javax.jms");
      arguments.add(Files.writeString(classes.resolve(shared), source).toString());
    }
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, report, report, arguments.toArray(String[]::new));
    assertThat(status).as(report.toString(UTF_8)).isZero();
  }

  public ClassLoader newClassLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator))
      urls.add(Path.of(entry).toUri().toURL());
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  public ProcessBuilder java(Object... arguments) {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Stream<Object> launcher =
        Stream.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath);
    return Commands.of(Stream.concat(launcher, Stream.of(arguments)).toArray());
  }

  /** One run of Maven lists the libraries of all the projects. */
  private static String libraries(String name) throws IOException {
    Path pom = SOURCES.resolve(name).resolve("pom.xml");
    Path list = BUILT.resolve("leto-it-" + name + ".classpath");
    if (Files.notExists(list)
        || Files.getLastModifiedTime(list).compareTo(Files.getLastModifiedTime(pom)) < 0) {
      Commands.run(
          "mvn",
          "-B",
          "-q",
          "-f",
          SOURCES.resolve("pom.xml"),
          "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
          "-Dmdep.regenerateFile=true",
          "-Dmdep.outputFile=" + BUILT + "/${project.artifactId}.classpath");
    }
    return Files.readString(list).strip();
  }
}
