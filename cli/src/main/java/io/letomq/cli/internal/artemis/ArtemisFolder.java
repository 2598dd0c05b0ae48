package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.failure.CommandException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An Artemis instance's files, and the values of the ${...} variables in them. */
final class ArtemisFolder {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}:]+)(?::([^}]*))?}");
  private static final Pattern PROFILE_PROPERTY = Pattern.compile("-D([\\w.-]+)=([^\\s\"']*)");

  private final Path folder;
  private final Map<String, String> environment;
  private final Report report;
  private final Map<String, String> paths = new HashMap<>();
  private final Map<String, String> profile = new HashMap<>();

  ArtemisFolder(Path folder, Map<String, String> environment, Report report) throws IOException {
    this.folder = folder.toAbsolutePath().normalize();
    this.environment = environment;
    this.report = report;
    if (!Files.isRegularFile(etc("broker.xml"))) {
      throw CommandException.usage(
          folder
              + " is no Artemis instance: it has no etc/broker.xml. Name the folder that 'artemis create' made.");
    }
    paths.put("artemis.instance", this.folder.toString());
    paths.put("artemis.instance.etc", etc("").toString());
    paths.put("data.dir", this.folder.resolve("data").toString());
    text("artemis.profile")
        .orElse("")
        .lines()
        .filter(line -> !line.strip().startsWith("#"))
        .flatMap(line -> PROFILE_PROPERTY.matcher(line).results())
        .forEach(property -> profile.put(property.group(1), property.group(2)));
  }

  Path etc(String name) {
    return folder.resolve("etc").resolve(name);
  }

  /** A file that a setting names: Artemis looks in its working folder and on its class path. */
  Path locate(String name) {
    Path own = folder.resolve(name);
    return (Files.exists(own) || !Files.exists(etc(name)) ? own : etc(name)).normalize();
  }

  XmlElement xml(String name) throws IOException {
    return new XmlFiles(folder, this::substitute, report).read(etc(name));
  }

  Optional<String> text(String name) throws IOException {
    if (!Files.exists(etc(name))) return Optional.empty();
    try {
      return Optional.of(Files.readString(etc(name)).replace("\uFEFF", ""));
    } catch (CharacterCodingException notUtf8) {
      throw CommandException.usage(
          etc(name) + " is not UTF-8. Save it as that, and convert again.");
    }
  }

  /** Empty if there is no such file. */
  Map<String, String> properties(String name) throws IOException {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text(name).orElse("")));
    } catch (IllegalArgumentException malformed) {
      throw CommandException.usage(
          etc(name) + " has a broken \\u escape. Correct it, and convert again.");
    }
    Map<String, String> sorted = new TreeMap<>();
    properties.stringPropertyNames().forEach(key -> sorted.put(key, properties.getProperty(key)));
    return sorted;
  }

  String substitute(String text) {
    Matcher variables = VARIABLE.matcher(text);
    return variables.replaceAll(
        each -> Matcher.quoteReplacement(valueOf(each.group(1).strip(), each.group(2))));
  }

  private String valueOf(String name, @Nullable String fallback) {
    if (paths.containsKey(name)) return paths.get(name);
    String fromProfile = profile.get(name);
    String fromEnvironment = environment.get(name);
    // The shell would expand such a value, and only the caller's environment can stand in for that.
    if (fromProfile != null && !fromProfile.contains("$"))
      return filledIn(name, fromProfile, "artemis.profile");
    if (fromEnvironment != null) return filledIn(name, fromEnvironment, "the environment");
    if (fallback != null) return filledIn(name, fallback.strip(), "its default");
    throw CommandException.usage(
        "Artemis's configuration uses ${%1$s}, which has no value. Give it one with: env '%1$s=VALUE' leto create ..."
            .formatted(name));
  }

  private String filledIn(String name, String value, String source) {
    report.note("${" + name + "} was filled in from " + source + ".");
    return value;
  }
}
