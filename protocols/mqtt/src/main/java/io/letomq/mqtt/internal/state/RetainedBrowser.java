package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.RetainedPage;
import io.letomq.core.management.RetainedPage.RetainedItem;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.TopicFilter;
import io.letomq.mqtt.internal.message.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Lists and clears retained messages for an operator. Use it on the housekeeper's loop. */
final class RetainedBrowser {
  private static final int PAGE_MESSAGES = 50;
  private static final int PAGE_BYTES = 4 << 20;

  /** Reads of the store for one page, so that a filter which matches little still answers soon. */
  private static final int MAX_READS = 400;

  private final BackgroundClient background;
  private final RetainedTopics topics;

  RetainedBrowser(BackgroundClient background, RetainedTopics topics) {
    this.background = background;
    this.topics = topics;
  }

  CompletableFuture<RetainedPage> page(String filter, String after) {
    TopicFilter parsed;
    try {
      parsed = TopicFilter.parse(filter.isEmpty() ? "#" : filter);
    } catch (Violation invalid) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "That is no topic filter: " + invalid.getMessage() + ".");
    }
    return fill(new RetainedSearch(parsed, after), new ArrayList<>(), MAX_READS);
  }

  CompletableFuture<RetainedItem> clear(String topic, String version) {
    long writesBefore = topics.writeCount();
    return find(new RetainedSearch(new TopicFilter(null, List.of(topic.split("/", -1)))), topic)
        .thenCompose(
            retained -> {
              RetainedItem item = item(retained);
              if (!item.version().equals(version)) throw replaced(topic);

              CompletableFuture<Boolean> cleared = new CompletableFuture<>();
              return background
                  .session()
                  .deleteRecords(
                      Retained.SPACE,
                      List.of(Retained.keyOf(topic)),
                      same ->
                          topics.clearUnlessWrittenSince(writesBefore, retained)
                              && cleared.complete(true))
                  .thenApply(
                      done -> {
                        if (!cleared.isDone()) throw replaced(topic);
                        return item;
                      });
            });
  }

  private CompletableFuture<Retained> find(RetainedSearch search, String topic) {
    if (!Topics.isName(topic) || !search.hasNext())
      throw new BrokerException(
          Reason.NOT_FOUND, "Topic '%s' has no retained message.".formatted(topic));
    return search
        .next(background.session())
        .thenCompose(
            found -> found.isEmpty() ? find(search, topic) : completedFuture(found.get(0)));
  }

  private CompletableFuture<RetainedPage> fill(
      RetainedSearch search, List<RetainedItem> items, int readsLeft) {
    if (!search.hasNext() || readsLeft == 0)
      return completedFuture(new RetainedPage(items, search.hasNext() ? search.afterKey() : null));
    return search
        .next(background.session())
        .thenCompose(
            found -> {
              for (Retained retained : found) {
                if (retained.message().header().isExpiredAt(background.loop().nowMs())) continue;
                if (isFull(items))
                  return completedFuture(
                      new RetainedPage(items, Retained.keyOf(items.get(items.size() - 1).topic())));
                items.add(item(retained));
              }
              return fill(search, items, readsLeft - 1);
            });
  }

  private static boolean isFull(List<RetainedItem> items) {
    return items.size() == PAGE_MESSAGES
        || items.stream().mapToLong(item -> item.message().size()).sum() >= PAGE_BYTES;
  }

  private static RetainedItem item(Retained retained) {
    String version = UUID.nameUUIDFromBytes(retained.message().bytes()).toString();
    return new RetainedItem(retained.topic(), retained.publisher(), version, retained.message());
  }

  private static BrokerException replaced(String topic) {
    return new BrokerException(
        Reason.QUEUE_IN_USE,
        "Nothing was changed: the retained message of '%s' has been replaced or cleared. Look again."
            .formatted(topic));
  }
}
