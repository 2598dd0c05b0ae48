package io.letomq.core.selector;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A LIKE pattern, as the parts between its % signs. The first and the last are anchored. Each of
 * the others is taken where it first occurs, which never has to be undone, so a value is read once.
 */
final class LikePattern {
  static final int NO_ESCAPE = -1;
  private static final int ANY = -2;
  private static final int MAX_SEARCHED_CHARACTERS = 512;

  private final int[] prefix;
  private final List<Finder> searches = new ArrayList<>();

  /** Null if the pattern has no % sign. */
  private final int @Nullable [] suffix;

  LikePattern(Token pattern, int escape) {
    List<int[]> parts = split(pattern, escape);
    prefix = parts.get(0);
    suffix = parts.size() == 1 ? null : parts.get(parts.size() - 1);
    for (int i = 1; i < parts.size() - 1; i++) {
      int[] part = parts.get(i);
      if (part.length > MAX_SEARCHED_CHARACTERS) {
        throw pattern.refusal(
            "at most " + MAX_SEARCHED_CHARACTERS + " characters may stand between two % signs");
      }
      if (part.length > 0) searches.add(new Finder(part));
    }
  }

  /** One unit for every 64 characters, or fewer, that it searches for. */
  int cost() {
    return searches.stream().mapToInt(search -> search.wildcards.length).sum();
  }

  boolean matches(String value) {
    int index = endOf(prefix, value, 0);
    if (suffix == null) return index == value.length();
    for (int i = 0; i < searches.size() && index >= 0; i++)
      index = searches.get(i).endOfFirst(value, index);
    if (index < 0) return false;
    int start = value.length();
    for (int left = suffix.length; left > 0; left--) {
      if (start <= index) return false;
      start = value.offsetByCodePoints(start, -1);
    }
    return endOf(suffix, value, start) >= 0;
  }

  /** Where the part ends if it stands at the start given, or else -1. */
  private static int endOf(int[] part, String value, int start) {
    int index = start;
    for (int wanted : part) {
      if (index == value.length()) return -1;
      int found = value.codePointAt(index);
      if (wanted != ANY && wanted != found) return -1;
      index += Character.charCount(found);
    }
    return index;
  }

  private static List<int[]> split(Token pattern, int escape) {
    List<int[]> parts = new ArrayList<>();
    IntArrayList part = new IntArrayList();
    int[] characters = pattern.text().codePoints().toArray();
    for (int i = 0; i < characters.length; i++) {
      if (characters[i] == escape) {
        if (++i == characters.length)
          throw pattern.refusal("the pattern ends with its escape character");
        part.add(characters[i]);
      } else if (characters[i] == '%') {
        parts.add(part.toIntArray());
        part.clear();
      } else part.add(characters[i] == '_' ? ANY : characters[i]);
    }
    parts.add(part.toIntArray());
    return parts;
  }

  /**
   * The shift-and algorithm: bit n of the state says that the part's first n + 1 characters end
   * here.
   */
  private static final class Finder {
    private final long[] wildcards;
    private final Int2ObjectMap<long[]> places = new Int2ObjectOpenHashMap<>(2);
    private final long lastBit;

    Finder(int[] part) {
      wildcards = new long[(part.length + Long.SIZE - 1) / Long.SIZE];
      lastBit = 1L << (part.length - 1);
      for (int i = 0; i < part.length; i++) {
        if (part[i] == ANY) wildcards[i / Long.SIZE] |= 1L << i;
      }
      for (int i = 0; i < part.length; i++) {
        if (part[i] == ANY) continue;
        if (!places.containsKey(part[i])) places.put(part[i], wildcards.clone());
        places.get(part[i])[i / Long.SIZE] |= 1L << i;
      }
      places.defaultReturnValue(wildcards);
    }

    int endOfFirst(String value, int start) {
      long[] state = new long[wildcards.length];
      for (int index = start; index < value.length(); ) {
        int character = value.codePointAt(index);
        index += Character.charCount(character);
        long[] fitting = places.get(character);
        long carry = 1;
        for (int word = 0; word < state.length; word++) {
          long before = state[word];
          state[word] = ((before << 1) | carry) & fitting[word];
          carry = before >>> (Long.SIZE - 1);
        }
        if ((state[state.length - 1] & lastBit) != 0) return index;
      }
      return -1;
    }
  }
}
