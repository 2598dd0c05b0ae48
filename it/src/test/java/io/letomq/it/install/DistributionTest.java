package io.letomq.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.testkit.Commands;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The archives of {@code -Pdist}, unpacked read-only in an awkward folder, reached through a link
 * and run by a user who is not root.
 */
class DistributionTest {
  private static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));
  private static final Path THIS_JAVA = Path.of(System.getProperty("java.home"));
  private static final Path INSTALLED_JAVAS = Path.of("/usr/lib/jvm");
  private static final int NEWEST_SUPPORTED_JAVA = 25;
  private static final Pattern JAVA_VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

  private final Scratch scratch = new Scratch("distribution");
  private final Path unpacked = scratch.resolve("Program Files (ünpacked)");
  private final Path work = scratch.resolve("my work");
  private Path java = THIS_JAVA;

  @BeforeEach
  void makeFolders() throws IOException {
    Files.createDirectory(unpacked);
    Files.createDirectory(work);
    Commands.run("chmod", "a+rwx", scratch.path(), unpacked, work);
  }

  @AfterEach
  void removeFolders() {
    Commands.run("chmod", "-R", "u+w", unpacked);
    scratch.close();
  }

  @Test
  void theTarRunsOnThisJava() throws IOException {
    Commands.run("tar", "-xzf", archive(".tar.gz"), "-C", unpacked);
    useABroker("journal");
  }

  /** H2 loads the most libraries, and so has the most chances to draw a new JVM's warnings. */
  @Test
  void theZipRunsOnTheNewestJavaInstalled() throws IOException {
    java = newestJava();
    Commands.run("unzip", "-q", archive(".zip"), "-d", unpacked);
    useABroker("jdbc");
    if (versionOf(java) < NEWEST_SUPPORTED_JAVA) {
      String gap =
          "The distribution was NOT tested on Java %d, only on %s. Install it under %s."
              .formatted(NEWEST_SUPPORTED_JAVA, java, INSTALLED_JAVAS);
      // Maven counts a skipped test, but does not print the reason.
      System.err.println("WARNING: " + gap);
      abort(gap);
    }
  }

  @Test
  void bothLaunchersGiveJavaTheSameOptions() throws IOException {
    Path bin = BrokerProcess.LAUNCHER.getParent();
    assertThat(Files.readString(bin.resolve("leto.cmd"))).doesNotContainPattern("[^\r]\n");
    assertThat(javaOptions(bin.resolve("leto.cmd")))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(javaOptions(bin.resolve("leto")));
  }

  private void useABroker(String store) throws IOException {
    Path home = onlyEntryOf(unpacked, "");
    assertThat(
            List.of("LICENSE", "CHANGELOG.md", "docs/licenses.md", "deploy/systemd/leto.service"))
        .allSatisfy(name -> assertThat(home.resolve(name)).isNotEmptyFile());
    Commands.run("chmod", "-R", "a-w", unpacked);
    Path leto = Files.createSymbolicLink(scratch.resolve("leto"), home.resolve("bin/leto"));

    quietly(leto, "create", "orders", "--allow-anonymous", "--store", store);
    Path config = work.resolve("orders/etc/broker.yaml");
    Files.writeString(
        config,
        Files.readString(config)
            .replace(":61616", ":" + Ports.free())
            .replace(":8161", ":" + Ports.free()));
    Path own = work.resolve("orders/bin/leto");
    try (Background broker = new Background(asOrdinaryUser(own, "run"), "The console is at")) {
      quietly(own, "send", "orders", "zwei Pizzen 🍕");
      assertThat(quietly(own, "receive", "orders", "--count", 1)).isEqualTo("zwei Pizzen 🍕\n");
      assertThat(broker.stop()).isZero();
      assertThat(broker.output().lines()).allMatch(line -> line.matches("\\S+ +(\\S+ +)?INFO .*"));
    }
  }

  private String quietly(Object... words) {
    Commands.Result result = Commands.attempt(asOrdinaryUser(words), "");
    assertThat(result.exit()).as(result.output()).isZero();
    assertThat(result.output()).doesNotContainIgnoringCase("warn");
    return result.stdout();
  }

  private ProcessBuilder asOrdinaryUser(Object... words) {
    List<Object> command = new ArrayList<>();
    if (AS_ROOT)
      command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    command.addAll(List.of(words));
    ProcessBuilder builder = Commands.of(command.toArray()).directory(work.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("JAVA_HOME", java.toString());
    return builder;
  }

  private static Path archive(String ending) throws IOException {
    return onlyEntryOf(BrokerProcess.CHECKOUT.resolve("cli/target").toAbsolutePath(), ending);
  }

  private static Path onlyEntryOf(Path folder, String ending) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      List<Path> found = entries.filter(entry -> entry.toString().endsWith(ending)).toList();
      assertThat(found).as("*%s in %s, which needs a build with -Pdist", ending, folder).hasSize(1);
      return found.get(0);
    }
  }

  private static Path newestJava() throws IOException {
    if (!Files.isDirectory(INSTALLED_JAVAS)) return THIS_JAVA;
    try (Stream<Path> homes = Files.list(INSTALLED_JAVAS)) {
      return Stream.concat(Stream.of(THIS_JAVA), homes)
          .max(Comparator.comparingInt(DistributionTest::versionOf))
          .orElseThrow();
    }
  }

  private static int versionOf(Path javaHome) {
    try {
      var version = JAVA_VERSION.matcher(Files.readString(javaHome.resolve("release")));
      return version.find() ? Integer.parseInt(version.group(1)) : 0;
    } catch (IOException noJava) {
      return 0;
    }
  }

  /** Those in the variables {@code options} and {@code quick}. */
  private static List<String> javaOptions(Path launcher) throws IOException {
    return Files.readAllLines(launcher).stream()
        .filter(line -> line.matches(".*\\b(options|quick)=.*"))
        .flatMap(line -> Pattern.compile("(?<=[ \"=])-(X|D|-)[^ \"]+").matcher(line).results())
        .map(MatchResult::group)
        .toList();
  }
}
