package io.letomq.mqtt.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.letomq.core.session.Session;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.message.TopicFilter;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads the retained messages that match a filter, a page at a time. Between pages it jumps over
 * the keys that cannot match, so {@code +/x} does not read all that lies below each first level.
 */
public final class RetainedSearch {
  private static final int PAGE_SIZE = 256;

  /** A subscriber holds a page until it has read it. It ends with the message that reaches this. */
  private static final int PAGE_BYTES = 128 << 10;

  private final TopicFilter filter;
  private int pageSize = PAGE_SIZE;
  private @Nullable String afterKey;

  public RetainedSearch(TopicFilter filter) {
    this(filter, "");
  }

  /** Goes on after a key that an earlier search reached, unless that is empty. */
  RetainedSearch(TopicFilter filter, String reached) {
    this.filter = filter;
    afterKey = reached.isEmpty() ? filter.literalPrefix() : reached;
  }

  public boolean hasNext() {
    return afterKey != null;
  }

  /** The page may be empty even though more follow. */
  public CompletableFuture<List<Retained>> next(Session session) {
    return session
        .readRecords(Retained.SPACE, afterKey(), filter.hasWildcards() ? pageSize : 1)
        .thenApply(this::matching);
  }

  String afterKey() {
    return requireNonNull(afterKey);
  }

  /** Takes the records that follow {@link #afterKey}, and moves on. */
  List<Retained> matching(List<StoredRecord> read) {
    int count = 0;
    for (long bytes = 0; count < read.size() && bytes < PAGE_BYTES; count++)
      bytes += read.get(count).value().length;
    pageSize = Math.max(1, Math.min(PAGE_SIZE, 2 * count));
    List<StoredRecord> page = read.subList(0, count);
    afterKey = page.isEmpty() ? null : resumeAfter(page.get(page.size() - 1).key());
    return page.stream()
        .filter(record -> filter.matches(Retained.topicOf(record.key())))
        .map(Retained::read)
        .toList();
  }

  /** A text from this key on that no matching key precedes, or null if none follows. */
  private @Nullable String resumeAfter(String key) {
    List<String> levels = filter.levels();
    if (key.startsWith("$") && TopicFilter.isWildcard(levels.get(0))) return "%";
    int start = 0;
    // Every key ends in "/#", so none is lost by going on after a level and '/' + 1.
    String pastLastWildcard = null;
    for (String level : levels) {
      int end = key.indexOf('/', start);
      if (level.equals("#") || (level.equals("+") && end < 0)) return key;
      if (level.equals("+")) pastLastWildcard = key.substring(0, end) + '0';
      else if (!key.startsWith(level + '/', start)) {
        String wanted = key.substring(0, start) + level + '/';
        return precedes(key, wanted) ? wanted : pastLastWildcard;
      }
      start = end + 1;
    }
    return precedes(key, key.substring(0, start) + '#') ? key : pastLastWildcard;
  }

  private static boolean precedes(String key, String other) {
    return Arrays.compareUnsigned(key.getBytes(UTF_8), other.getBytes(UTF_8)) < 0;
  }
}
