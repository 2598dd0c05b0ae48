package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.letomq.cli.internal.failure.ConfigurationException;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * Reads a YAML file against its {@link Section}. Values stay the text that was typed.
 *
 * @param substitution sees every value, and may refuse it with IllegalArgumentException
 */
public record YamlReader(String file, UnaryOperator<String> substitution) {
  private static final int MAX_FILE_BYTES = 16 << 20;
  private static final int MAX_ALIASES = 10_000;
  private static final Pattern PASTED = Pattern.compile("^[“”„‘’\\u00a0]|\\u00a0$");

  static YamlReader withVariables(String file, Map<String, String> environment) {
    return new YamlReader(file, text -> Variables.substitute(text, environment));
  }

  public static byte[] bytesOf(Path path) throws IOException {
    if (Files.size(path) > MAX_FILE_BYTES) {
      throw new ConfigurationException(path.toString(), 0, "it is over the limit of 16 MiB");
    }
    return Files.readAllBytes(path);
  }

  /** A missing file is empty. */
  public static byte[] bytesOrNone(Path path) throws IOException {
    return Files.notExists(path) ? new byte[0] : bytesOf(path);
  }

  public Block read(byte[] content, Section root) {
    return parse(content)
        .map(document -> block(document, root, 0))
        .orElseGet(() -> new Block(file, 0, Settings.NONE, Map.of(), Map.of()));
  }

  /** The settings of one section at the top of a file, whose others need not be valid. */
  Settings readOnly(byte[] content, Section root, Section wanted) {
    for (NodeTuple pair : parse(content).map(file -> pairs(file, root)).orElse(List.of())) {
      if (scalar(pair.getKeyNode(), "a key").equalsIgnoreCase(wanted.key()))
        return block(pair.getValueNode(), wanted, lineOf(pair.getKeyNode())).settings();
    }
    return Settings.NONE;
  }

  private Optional<Node> parse(byte[] content) {
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setCodePointLimit(MAX_FILE_BYTES)
            .setMaxAliasesForCollections(MAX_ALIASES)
            .build();
    try {
      return new Compose(settings).composeInputStream(new ByteArrayInputStream(content));
    } catch (MarkedYamlEngineException malformed) {
      refuseNoBreakSpace(content);
      // Its own message quotes the line, which may hold a password.
      throw new ConfigurationException(
          file,
          lineOf(malformed.getProblemMark()),
          "this is not valid YAML: %s. Indent with spaces, and quote a value that has any of : # * { } [ ]"
              .formatted(malformed.getProblem().replaceFirst("(alias|tag handle) .*", "$1")));
    } catch (YamlEngineException unreadable) {
      throw new ConfigurationException(
          file,
          0,
          unreadable.getCause() instanceof CharacterCodingException
              ? "it is not UTF-8 text. Save it as UTF-8"
              : unreadable.getMessage() + ". Save it as plain UTF-8 text");
    } catch (StackOverflowError nested) {
      throw new ConfigurationException(file, 0, "it is nested too deeply to be a configuration");
    }
  }

  /**
   * Text pasted from a web page has them, and they look exactly like the spaces that YAML needs.
   */
  private void refuseNoBreakSpace(byte[] content) {
    List<String> lines = new String(content, UTF_8).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).contains("\u00a0")) {
        throw new ConfigurationException(
            file, i + 1, "this line has a no-break space (U+00A0). Type a plain space instead");
      }
    }
  }

  private Block block(Node node, Section section, int line) {

    Map<String, Integer> lines = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Map<String, String> texts = new HashMap<>();
    Map<String, List<Block>> children = new HashMap<>();
    for (NodeTuple pair : pairs(node, section)) {
      Node keyNode = pair.getKeyNode();
      Node value = pair.getValueNode();
      String key = scalar(keyNode, "a key");
      Integer earlier = lines.put(key, lineOf(keyNode));
      if (earlier != null) {
        throw error(keyNode, "'%s' is also on line %d. Merge the two".formatted(key, earlier));
      }
      Setting<?> setting = section.setting(key);
      Section child = section.child(key);
      if (setting != null) {
        if (!isAbsent(value)) texts.put(setting.name(), text(value, setting));
      } else if (child != null) {
        children.put(child.key(), entries(value, child, lineOf(keyNode)));
      } else {
        throw error(keyNode, unknown(key, section));
      }
    }
    for (Setting<?> setting : section.required()) {
      if (texts.getOrDefault(setting.name(), "").isBlank()) {
        throw error(node, "each entry of %s needs '%s'".formatted(section.key(), setting.name()));
      }
    }
    return new Block(file, line, Settings.of(texts), lines, children);
  }

  private List<NodeTuple> pairs(Node node, Section section) {
    if (isAbsent(node)) return List.of();
    if (node instanceof MappingNode mapping) return mapping.getValue();
    throw error(
        node,
        "expected keys with values here, such as '%s: ...', with a space after the colon"
            .formatted(section.keys().get(0)));
  }

  private List<Block> entries(Node node, Section section, int line) {
    if (!section.isList()) return List.of(block(node, section, line));
    if (isAbsent(node)) return List.of();
    String identity = section.required().get(0).name();
    if (!(node instanceof SequenceNode sequence)) {
      throw error(
          node,
          "%s is a list. Start each entry with '- %s: ...'".formatted(section.key(), identity));
    }
    List<Block> entries = new ArrayList<>();
    Map<String, Integer> lineByIdentity = new HashMap<>();
    for (Node item : sequence.getValue()) {
      Block entry = block(item, section, lineOf(item));
      String name = entry.settings().texts().getOrDefault(identity, "");
      Integer earlier = lineByIdentity.put(name, lineOf(item));
      if (earlier != null) {
        throw error(
            item,
            "the %s '%s' is also on line %d. Merge the two entries, or change one"
                .formatted(identity, name, earlier));
      }
      entries.add(entry);
    }
    return entries;
  }

  private String text(Node node, Setting<?> setting) {
    String typed =
        node instanceof SequenceNode list
            ? list.getValue().stream()
                .map(item -> scalar(item, setting.name()))
                .collect(joining(","))
            : scalar(node, setting.name());
    try {
      String text = substitution.apply(typed);
      setting.parse(text);
      return text;
    } catch (IllegalArgumentException refusal) {
      throw error(node, Secrets.maskUrls(String.valueOf(refusal.getMessage())));
    }
  }

  private String scalar(Node node, String what) {
    boolean tagged = node.getTag().getValue().startsWith("!") && !node.getTag().equals(Tag.ENV_TAG);
    if (tagged || (isEmpty(node) && node.getAnchor().isPresent())) {
      throw error(node, what + " starts with ! or &, which YAML does not take as text. Quote it");
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw error(node, what + " takes a plain value. Check the indentation, or quote the value");
    }
    if (scalar.isPlain() && looksPasted(scalar.getValue())) {
      throw error(
          node,
          what
              + " has a typographic quote or a no-break space at its edge. Type a plain one, or"
              + " put plain quotes around it all");
    }
    return scalar.getValue();
  }

  /** Whether it has what looks like YAML's quote or space, but would become part of the value. */
  public static boolean looksPasted(String value) {
    return PASTED.matcher(value).find();
  }

  private static String unknown(String key, Section section) {
    // "password:secret" without its space is a key, and must not be repeated in full.
    String shown = key.replaceFirst("(?s)([:=]).+", "$1...");
    String place = section.key().isEmpty() ? "" : " under " + section.key();
    for (Section child : section.children()) {
      if (child.keys().contains(key)) {
        return "unknown key '%s'%s. It is known under %s".formatted(shown, place, child.key());
      }
    }
    return "unknown key '%s'%s. Did you mean '%s'?"
        .formatted(shown, place, Spelling.nearest(shown, section.keys()));
  }

  private static boolean isAbsent(Node node) {
    return isEmpty(node) && node.getAnchor().isEmpty();
  }

  private static boolean isEmpty(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  private ConfigurationException error(Node node, String problem) {
    return new ConfigurationException(file, lineOf(node), problem);
  }

  private static int lineOf(Node node) {
    return lineOf(node.getStartMark());
  }

  private static int lineOf(Optional<Mark> mark) {
    return mark.map(place -> place.getLine() + 1).orElse(0);
  }
}
