package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.failure.ConfigurationException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import tools.jackson.databind.json.JsonMapper;

/** Makes the text of a broker.yaml name another store, and leaves all else as it was typed. */
public final class StoreRewrite {
  private static final Pattern LINE_BREAK = Pattern.compile("\\r\\n?|\\n");
  private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)$)[\\w/][\\w./:@+-]*(?<!:)");
  private static final String STEP = "  ";

  private final String text;
  private final String lineBreak;

  /** Edited from its end to its start, so that the places still to be edited do not move. */
  private final StringBuilder edited;

  private StoreRewrite(String text) {
    this.text = text;
    Matcher first = LINE_BREAK.matcher(text);
    lineBreak = first.find() ? first.group() : "\n";
    edited = new StringBuilder(text);
  }

  /**
   * Returns the new text, which means {@link Configuration#movedTo} these keys.
   *
   * @throws IllegalArgumentException if the file is invalid, or cannot be edited safely
   */
  public static String of(Path file, byte[] content, Map<String, String> keys) throws IOException {
    Schema schema = new Schema();
    Section store = schema.store;
    YamlReader reader = YamlReader.withVariables(file.toString(), System.getenv());
    Block before = read(reader, content, schema, "");
    Map<String, String> wanted =
        Configuration.storeKeysAfterMove(before.child(store).settings().texts(), keys);

    StringWriter text = new StringWriter();
    new YamlUnicodeReader(new ByteArrayInputStream(content)).transferTo(text);
    String result = new StoreRewrite(text.toString()).apply(keys, wanted);

    String advice =
        "its store cannot be edited safely. Write that section out plainly, without anchors";
    Block after = read(reader, result.getBytes(UTF_8), schema, advice);
    boolean restIsEqual =
        after.settings().equals(before.settings())
            && schema.root.children().stream()
                .filter(section -> !section.key().equals(store.key()))
                .allMatch(section -> after.contentOf(section).equals(before.contentOf(section)));
    if (!restIsEqual || !after.child(store).settings().texts().equals(wanted))
      throw new IllegalArgumentException(advice);
    return result;
  }

  private static Block read(YamlReader reader, byte[] content, Schema schema, String advice) {
    try {
      return reader.read(content, schema.root);
    } catch (ConfigurationException invalid) {
      throw new IllegalArgumentException(advice.isEmpty() ? invalid.getMessage() : advice, invalid);
    }
  }

  private String apply(Map<String, String> keys, Map<String, String> wanted) {
    YamlSpan root = YamlSpan.ofDocument(text);
    Optional<YamlSpan> store =
        root.pairs().stream().filter(pair -> pair.key().equals("store")).findFirst();
    if (store.isEmpty()) add(root, List.of(section(root, keys)));
    else if (store.get().pairs().isEmpty()) replace(store.get(), section(root, keys));
    else edit(store.get(), keys, wanted);
    return edited.toString();
  }

  private void edit(YamlSpan store, Map<String, String> keys, Map<String, String> wanted) {
    Map<String, String> missing = new LinkedHashMap<>(keys);
    store.pairs().forEach(pair -> missing.remove(pair.key()));
    if (!store.isFlow()) add(store, lines(missing));
    for (int i = store.pairs().size() - 1; i >= 0; i--) {
      YamlSpan pair = store.pairs().get(i);
      String value = keys.get(pair.key());
      if (value != null) replace(pair, line(pair.key(), value));
      else if (!wanted.containsKey(pair.key())) delete(pair, store.isFlow());
    }
    if (store.isFlow()) add(store, lines(missing));
  }

  private String section(YamlSpan root, Map<String, String> keys) {
    if (root.isFlow()) return "store: {" + String.join(", ", lines(keys)) + "}";
    String next = lineBreak + indentationIn(root) + STEP;
    return "store:" + next + String.join(next, lines(keys));
  }

  /** First within braces, and else on lines of their own at the end. */
  private void add(YamlSpan mapping, List<String> pairs) {
    if (pairs.isEmpty()) return;
    if (mapping.isFlow()) {
      int brace =
          text.lastIndexOf(
              '{', mapping.pairs().isEmpty() ? mapping.end() : mapping.pairs().get(0).start());
      edited.insert(brace + 1, String.join(", ", pairs) + ", ");
      return;
    }
    String next = lineBreak + indentationIn(mapping);
    edited.insert(endOfLine(mapping.end()), next + String.join(next, pairs));
  }

  private void replace(YamlSpan pair, String with) {
    edited.replace(pair.start(), pair.end(), with);
  }

  /** With its comma, or with its line unless a comment is left there. */
  private void delete(YamlSpan pair, boolean inFlow) {
    Matcher rest =
        Pattern.compile(inFlow ? "(\\s*,)?[ \\t]*" : "[ \\t]*")
            .matcher(edited)
            .region(pair.end(), edited.length());
    int end = rest.lookingAt() ? rest.end() : pair.end();
    boolean isAlone =
        !inFlow && (end == edited.length() || "\r\n".indexOf(edited.charAt(end)) >= 0);
    edited.delete(
        isAlone
            ? text.substring(0, pair.start()).replaceFirst("(\\r\\n?|\\n) *\\z", "").length()
            : pair.start(),
        end);
  }

  private String indentationIn(YamlSpan mapping) {
    return mapping.pairs().isEmpty() ? "" : " ".repeat(mapping.pairs().get(0).column());
  }

  private int endOfLine(int place) {
    Matcher next = LINE_BREAK.matcher(text);
    return next.find(place) ? next.start() : text.length();
  }

  private static List<String> lines(Map<String, String> keys) {
    return keys.entrySet().stream().map(pair -> line(pair.getKey(), pair.getValue())).toList();
  }

  /** A string of JSON is one of YAML too, within braces and outside them. */
  private static String line(String key, String value) {
    return key
        + ": "
        + (PLAIN.matcher(value).matches()
            ? value
            : JsonMapper.shared().writeValueAsString(Variables.escape(value)));
  }
}
