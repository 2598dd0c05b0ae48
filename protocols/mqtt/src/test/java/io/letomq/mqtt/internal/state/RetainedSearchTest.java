package io.letomq.mqtt.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Message;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.message.TopicFilter;
import io.letomq.mqtt.internal.message.Topics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetainedSearchTest {
  /** Words that sort next to '#' and '/', or otherwise in UTF-8 than in UTF-16. */
  private static final List<String> WORDS =
      List.of("", "a", "a.", "a0", "b", "!", "$", "$a", "%", "0", "\uFF21", "🚀");

  private final NavigableMap<String, StoredRecord> store =
      new TreeMap<>(Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned));
  private int recordsRead;

  @Test
  void jumpingNeverMissesAMatch() {
    Random random = new Random(1);
    for (int i = 0; i < 1500; i++) retain(name(random, 0));
    for (int round = 0; round < 1000; round++) {
      String text = name(random, 3) + (random.nextInt(4) == 0 ? "/#" : "");
      TopicFilter filter = TopicFilter.parse(text);
      assertThat(search(filter, 1 + random.nextInt(3)))
          .as(text)
          .isEqualTo(
              store.keySet().stream().map(Retained::topicOf).filter(filter::matches).toList());
    }
  }

  @Test
  void aLeadingWildcardDoesNotReadAllThatLiesBelowIt() {
    for (String site : List.of("east", "north", "west")) {
      retain(site + "/status");
      for (int i = 0; i < 1000; i++) {
        retain(site + "/sensors/" + i);
        retain(site + "/valves/" + i);
      }
    }
    assertThat(search(TopicFilter.parse("+/status"), 10)).hasSize(3);
    assertThat(recordsRead).isLessThanOrEqualTo(60);
  }

  @Test
  void aPageOfLargeMessagesIsCutAndNoneIsMissed() {
    for (int i = 0; i < 10; i++) {
      Message small = requireNonNull(RetainedSweepTest.retention("t" + i, 0, 0).kept()).message();
      String key = Retained.keyOf("t" + i);
      Change.ToRecord put = new Retained("", small.withContent(new byte[100_000], null)).put(key);
      store.put(key, ((Change.PutRecord) put).record());
    }
    TopicFilter all = TopicFilter.parse("#");
    assertThat(new RetainedSearch(all).matching(List.copyOf(store.values()))).hasSize(2);
    assertThat(search(all, 256)).hasSize(10).doesNotHaveDuplicates();
  }

  private static String name(Random random, int wildcardsInTen) {
    String name =
        Stream.generate(
                () ->
                    random.nextInt(10) < wildcardsInTen
                        ? "+"
                        : WORDS.get(random.nextInt(WORDS.size())))
            .limit(1 + random.nextInt(3))
            .collect(Collectors.joining("/"));
    return name.isEmpty() ? "/" : name;
  }

  private void retain(String topic) {
    Retention retention = RetainedSweepTest.retention(topic, 0, 0);
    store.put(retention.key(), ((Change.PutRecord) retention.change()).record());
  }

  private List<String> search(TopicFilter filter, int pageSize) {
    List<String> topics = new ArrayList<>();
    for (RetainedSearch search = new RetainedSearch(filter); search.hasNext(); ) {
      List<StoredRecord> page =
          store.tailMap(search.afterKey(), false).values().stream().limit(pageSize).toList();
      recordsRead += page.size();
      for (Retained found : search.matching(page))
        topics.add(Topics.ofAddress(found.message().header().address(), Wildcards.DEFAULT));
    }
    return topics;
  }
}
