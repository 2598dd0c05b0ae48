package io.letomq.core.internal.rules;

import io.letomq.core.settings.Wildcards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the wildcard patterns that match a name, in time that does not grow with the patterns that
 * do not.
 */
public final class PatternIndex<T> {
  private static final class TrieNode<T> {
    final Map<String, TrieNode<T>> children = new HashMap<>(2);
    final List<T> values = new ArrayList<>(1);
    final boolean repeats;

    TrieNode(boolean repeats) {
      this.repeats = repeats;
    }
  }

  private final TrieNode<T> root = new TrieNode<>(false);
  private final Wildcards wildcards;

  public PatternIndex(Wildcards wildcards) {
    this.wildcards = wildcards;
  }

  public void add(String pattern, T value) {
    TrieNode<T> node = root;
    for (String word : wildcards.words(pattern))
      node =
          node.children.computeIfAbsent(word, key -> new TrieNode<>(key.equals(wildcards.any())));
    node.values.add(value);
  }

  public void remove(String pattern, T value) {
    remove(root, wildcards.words(pattern).iterator(), value);
  }

  public List<T> matching(String name) {
    if (root.children.isEmpty()) return List.of();
    // All partial matches advance together, so many # cost no backtracking.
    Set<TrieNode<T>> reached = new LinkedHashSet<>();
    enter(root, reached);
    for (String word : wildcards.words(name)) {
      Set<TrieNode<T>> next = new LinkedHashSet<>();
      for (TrieNode<T> node : reached) {
        if (node.repeats) enter(node, next);
        enter(node.children.get(word), next);
        // A name that is itself a pattern: one word cannot stand for its any number.
        if (!word.equals(wildcards.any())) enter(node.children.get(wildcards.one()), next);
      }
      reached = next;
    }
    List<T> values = new ArrayList<>();
    reached.forEach(node -> values.addAll(node.values));
    return values;
  }

  private void enter(@Nullable TrieNode<T> first, Set<TrieNode<T>> reached) {
    TrieNode<T> node = first;
    while (node != null && reached.add(node)) node = node.children.get(wildcards.any());
  }

  private static <T> void remove(TrieNode<T> node, Iterator<String> words, T value) {
    if (!words.hasNext()) {
      node.values.remove(value);
      return;
    }
    String word = words.next();
    TrieNode<T> child = node.children.get(word);
    if (child == null) return;
    remove(child, words, value);
    if (child.values.isEmpty() && child.children.isEmpty()) node.children.remove(word);
  }
}
