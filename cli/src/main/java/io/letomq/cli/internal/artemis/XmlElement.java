package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.settings.Quantities;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An element of one of Artemis's files. It remembers what has been taken from it, so that whatever
 * nobody took can be listed.
 */
final class XmlElement {
  private final String name;
  private final String path;
  private final Map<String, String> attributes;
  private final List<XmlElement> children;
  private final String writtenName;
  private String text;
  private final UnaryOperator<String> variables;
  private final Report report;
  private boolean opened;
  private boolean settled;

  XmlElement(
      String name,
      String path,
      Map<String, String> attributes,
      List<XmlElement> children,
      String text,
      UnaryOperator<String> variables,
      Report report) {
    this.name = name;
    this.path = path;
    this.attributes = attributes;
    this.children = children;
    this.text = text;
    writtenName = attributes.getOrDefault("name", "");
    this.variables = variables;
    this.report = report;
  }

  String path() {
    return path;
  }

  /** Its attribute {@code name}, as it was before any {@link #rewrite}. */
  String writtenName() {
    return writtenName;
  }

  /** Changes the attributes and texts under these names, at any depth. Says whether any differs. */
  boolean rewrite(Set<String> keys, UnaryOperator<String> change) {
    List<Object> before = List.of(text.strip(), Map.copyOf(attributes));
    attributes.replaceAll((key, value) -> keys.contains(key) ? change.apply(value) : value);
    if (keys.contains(name)) text = change.apply(text.strip());
    boolean changed = !before.equals(List.of(text.strip(), attributes));
    for (XmlElement child : children) changed |= child.rewrite(keys, change);
    return changed;
  }

  /**
   * Whether that would give two siblings, at any depth, the same value in one of these attributes.
   */
  boolean wouldJoinSiblings(Set<String> keys, UnaryOperator<String> change) {
    Map<List<String>, String> written = new HashMap<>();
    for (XmlElement child : children) {
      for (String key : keys) {
        String value = child.attributes.get(key);
        if (value == null) continue;
        String other = written.put(List.of(child.name, key, change.apply(value)), value);
        if (other != null && !other.equals(value)) return true;
      }
      if (child.wouldJoinSiblings(keys, change)) return true;
    }
    return false;
  }

  /** This attribute as it is written, in the elements of that name at any depth. */
  Stream<String> attributesOf(String elementName, String key) {
    return Stream.concat(
        Stream.ofNullable(name.equals(elementName) ? attributes.get(key) : null),
        children.stream().flatMap(child -> child.attributesOf(elementName, key)));
  }

  List<XmlElement> children(String childName) {
    List<XmlElement> found =
        children.stream().filter(child -> child.name.equals(childName)).toList();
    found.forEach(child -> child.opened = true);
    return found;
  }

  Optional<XmlElement> child(String childName) {
    return children(childName).stream().findFirst();
  }

  /** The entries of a list such as {@code <diverts><divert>}, of which a file may have several. */
  List<XmlElement> entries(String listName, String entryName) {
    return children(listName).stream().flatMap(list -> list.children(entryName).stream()).toList();
  }

  /** Those entries by this key. Of two with the same, Artemis heeds the first. */
  Map<String, XmlElement> firstOfEach(String listName, String entryName, String key) {
    Map<String, XmlElement> firsts = new LinkedHashMap<>();
    for (XmlElement entry : entries(listName, entryName))
      if (firsts.putIfAbsent(entry.require(key), entry) != null) entry.omitAsIdle();
    return firsts;
  }

  /** The same, where it heeds the last. */
  Map<String, XmlElement> lastOfEach(String listName, String entryName, String key) {
    Map<String, XmlElement> lasts = new LinkedHashMap<>();
    for (XmlElement entry : entries(listName, entryName)) {
      XmlElement earlier = lasts.put(entry.require(key), entry);
      if (earlier != null) earlier.omitAsIdle();
    }
    return lasts;
  }

  boolean has(String childName) {
    return children.stream().anyMatch(child -> child.name.equals(childName));
  }

  /** Takes the attribute of this name, or else the text of the first such child. */
  Optional<String> take(String key) {
    String attribute = attributes.remove(key);
    if (attribute != null) return Optional.of(variables.apply(attribute));
    return children.stream()
        .filter(child -> child.name.equals(key) && !child.settled && !child.opened)
        .filter(child -> child.children.isEmpty())
        .findFirst()
        .map(XmlElement::takeText);
  }

  String require(String key) {
    String value = take(key).orElse("");
    if (!value.isBlank()) return value;
    throw CommandException.usage(path + " has no " + key + ". Correct that, and convert again.");
  }

  boolean takeFlag(String key, boolean absent) {
    try {
      return take(key).map(Quantities::flag).orElse(absent);
    } catch (IllegalArgumentException refusal) {
      throw CommandException.usage(path + " " + key + ": " + refusal.getMessage() + ".");
    }
  }

  String takeText() {
    settled = true;
    return variables.apply(text.strip());
  }

  /** Converts each of these, and blocks any that Leto refuses, with the reason and this advice. */
  static void convertEach(
      Map<String, XmlElement> elements, String advice, BiConsumer<String, XmlElement> conversion) {
    for (Map.Entry<String, XmlElement> each : elements.entrySet()) {
      try {
        conversion.accept(each.getKey(), each.getValue());
      } catch (IllegalArgumentException refusal) {
        each.getValue().block(refusal.getMessage() + advice);
      }
    }
  }

  /** Stops the conversion, since Leto cannot do what this does. */
  void block(String remedy) {
    settled = true;
    report.obstacle(path, remedy);
  }

  /** The same for one of its keys, if that has a value other than the usual one. */
  void blockUnless(String key, String usual, String remedy) {
    if (!take(key).orElse(usual).equals(usual)) report.obstacle(path + " " + key, remedy);
  }

  /** Leaves all of it out, for this reason. */
  void omit(String reason) {
    settled = true;
    report.omitted(path, reason);
  }

  /** Leaves all of it out, since it had no effect in Artemis either. */
  void omitAsIdle() {
    settled = true;
    report.idle(path);
  }

  /** Leaves all of it out, which no client will notice. */
  void omitAsTuning() {
    settled = true;
    report.tuning(name);
  }

  /** Lists what was not taken. An element that nobody opened stands for all within it. */
  void reportRest() {
    if (settled) return;
    attributes.keySet().forEach(key -> Reasons.report(report, path + " " + key, key));
    for (XmlElement child : children) {
      if (child.opened) child.reportRest();
      else if (!child.settled) Reasons.report(report, child.path, child.name);
    }
  }
}
