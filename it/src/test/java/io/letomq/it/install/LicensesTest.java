package io.letomq.it.install;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

/** Keeps docs/licenses.md equal to what the POMs of the distribution's libraries declare. */
class LicensesTest {
  private static final Path PAGE = BrokerProcess.CHECKOUT.resolve("docs/licenses.md");
  private static final String MARK =
      "<!-- The rest is generated: mvn -pl it -am verify -Dtest=LicensesTest -Dleto.writeDocs -->\n";

  /** A licence that is not here needs a decision before its library may ship. */
  private static final Map<String, String> SPDX_BY_NAME =
      Map.ofEntries(
          Map.entry("(?i).*apache.*2.*", "Apache-2.0"),
          Map.entry("(The )?MIT( License)?", "MIT"),
          Map.entry("Bouncy Castle Licence", "MIT"),
          Map.entry("MIT-0", "MIT-0"),
          Map.entry("BSD-2-Clause", "BSD-2-Clause"),
          Map.entry("BSD-3-Clause|The BSD License", "BSD-3-Clause"),
          Map.entry(".*CC0.*", "CC0-1.0"),
          Map.entry("EPL 1.0", "EPL-1.0"),
          Map.entry("EPL-2.0|Eclipse Public License 2.0", "EPL-2.0"),
          Map.entry(".*GNU Classpath Exception", "GPL-2.0-only WITH Classpath-exception-2.0"),
          Map.entry("MPL 2.0", "MPL-2.0"),
          Map.entry(".*\\(GPLv2\\)", "GPL-2.0-only"),
          Map.entry("UnboundID LDAP SDK Free Use License", "LicenseRef-UnboundID-Free-Use"),
          Map.entry("LGPL-2.1-only|.*\\(LGPLv2.1\\)", "LGPL-2.1-only"),
          Map.entry("LGPL-2.1-or-later", "LGPL-2.1-or-later"));

  private final Path repository = Path.of(System.getProperty("localRepository"));

  @Test
  void thePageListsEveryLibraryWithItsLicence() throws Exception {
    Map<String, Set<String>> artifactsByRow = new TreeMap<>();
    for (String jar : libraries()) {
      Path version = folderOf(jar);
      String artifact = version.getParent().getFileName().toString();
      String group =
          repository.relativize(version.getParent().getParent()).toString().replace('/', '.');
      String licences = licencesOf(group, artifact, version.getFileName().toString());
      artifactsByRow
          .computeIfAbsent("| `%s` | %s | ".formatted(group, licences), row -> new TreeSet<>())
          .add(artifact);
    }
    String table =
        artifactsByRow.entrySet().stream()
            .map(row -> row.getKey() + String.join(", ", row.getValue()) + " |\n")
            .collect(joining("", "\n| Group | Licence | Artifacts |\n| --- | --- | --- |\n", ""));

    String page = Files.readString(PAGE);
    String expected = page.substring(0, page.indexOf(MARK)) + MARK + table;
    if (System.getProperty("leto.writeDocs") != null) Files.writeString(PAGE, expected);
    assertThat(PAGE).as(MARK).hasContent(expected);
  }

  private static List<String> libraries() throws Exception {
    Path main = BrokerProcess.LAUNCHER.getParent().resolveSibling("lib/leto-cli.jar");
    try (JarFile jar = new JarFile(main.toFile())) {
      String classPath = jar.getManifest().getMainAttributes().getValue("Class-Path");
      return Pattern.compile(" ")
          .splitAsStream(classPath)
          .filter(name -> !name.startsWith("leto-"))
          .toList();
    }
  }

  /** The tests have each library on their class path, though perhaps in another version. */
  private Path folderOf(String jar) {
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (!Path.of(entry).startsWith(repository)) continue;
      for (File version : Path.of(entry).getParent().getParent().toFile().listFiles()) {
        if (new File(version, jar).exists()) return version.toPath();
      }
    }
    throw new AssertionError(jar + " is not in " + repository);
  }

  private String licencesOf(String group, String artifact, String version) throws Exception {
    Path file =
        repository.resolve(
            Path.of(group.replace('.', '/'), artifact, version, artifact + "-" + version + ".pom"));
    Document pom = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    List<String> names = texts(pom, "/project/licenses/license/name");
    if (!names.isEmpty()) return names.stream().map(LicensesTest::spdx).collect(joining(" or "));
    assertThat(texts(pom, "/project/parent")).as("a licence or a parent in " + file).hasSize(1);
    return licencesOf(
        texts(pom, "/project/parent/groupId").get(0),
        texts(pom, "/project/parent/artifactId").get(0),
        texts(pom, "/project/parent/version").get(0));
  }

  private static String spdx(String name) {
    return SPDX_BY_NAME.entrySet().stream()
        .filter(known -> name.matches(known.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow(() -> new AssertionError("May Leto ship a library under '" + name + "'?"));
  }

  private static List<String> texts(Document pom, String path) throws Exception {
    var nodes =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(path, pom, XPathConstants.NODESET);
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < nodes.getLength(); i++) texts.add(nodes.item(i).getTextContent().strip());
    return texts;
  }
}
