package io.letomq.cli.internal.config;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Where a key and its value stand in the text of a valid YAML file.
 *
 * @param key in lower case
 * @param end just after the value's last character
 * @param isFlow whether the value is in braces or brackets
 * @param pairs of the value, if it is a mapping
 */
record YamlSpan(String key, int start, int column, int end, boolean isFlow, List<YamlSpan> pairs) {
  /** The top level, without a key. If it is empty, it stands at the end of the text. */
  static YamlSpan ofDocument(String text) {
    LoadSettings settings = LoadSettings.builder().setCodePointLimit(Integer.MAX_VALUE).build();
    Iterator<Event> events = new Parse(settings).parseString(text).iterator();
    while (events.hasNext()) {
      if (events.next() instanceof MappingStartEvent root)
        return new Reader(text, offsets(text), events).value("", root, root);
    }
    return new YamlSpan("", 0, 0, text.stripTrailing().length(), false, List.of());
  }

  /** The parser counts code points. This gives the place of each in the text, and then its end. */
  private static int[] offsets(String text) {
    return IntStream.rangeClosed(0, text.length())
        .filter(at -> at == text.length() || !Character.isLowSurrogate(text.charAt(at)))
        .toArray();
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Reader(String text, int[] offsets, Iterator<Event> events) {
    YamlSpan value(String key, Event start, Event value) {
      List<YamlSpan> pairs = new ArrayList<>();
      int end = endOf(value);
      boolean isFlow = value instanceof CollectionStartEvent collection && collection.isFlow();
      if (value instanceof CollectionStartEvent) {
        Event next = events.next();
        for (; !(next instanceof CollectionEndEvent); next = events.next()) {
          YamlSpan item =
              value instanceof MappingStartEvent
                  ? value(nameOf(next), next, events.next())
                  : value("", next, next);
          if (value instanceof MappingStartEvent) pairs.add(item);
          end = item.end;
        }
        // A block ends only where the next one begins, behind any comments.
        if (isFlow) end = endOf(next);
      }
      var mark = start.getStartMark().orElseThrow();
      return new YamlSpan(key, offsets[mark.getIndex()], mark.getColumn(), end, isFlow, pairs);
    }

    private int endOf(Event event) {
      int end = offsets[event.getEndMark().orElseThrow().getIndex()];
      while (end > 0 && Character.isWhitespace(text.charAt(end - 1))) end--;
      return end;
    }

    private static String nameOf(Event key) {
      return key instanceof ScalarEvent name ? name.getValue().toLowerCase(Locale.ROOT) : "";
    }
  }
}
