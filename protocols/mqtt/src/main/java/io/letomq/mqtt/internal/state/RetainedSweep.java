package io.letomq.mqtt.internal.state;

import io.letomq.core.loop.Loop;
import io.letomq.core.message.Header;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Walks through the retained messages, counting them and deleting the expired: once at the start,
 * and then whenever one has expired. It runs on the housekeeper's loop.
 */
final class RetainedSweep {
  private static final Logger LOG = LoggerFactory.getLogger(RetainedSweep.class);
  private static final int PAGE_SIZE = 1024;

  /** A walk is followed by a rest this many times as long, however many messages there are. */
  private static final int REST_FACTOR = 20;

  private final Broker broker;
  private final BackgroundClient background;
  private final Loop loop;
  private final RetainedTopics topics;
  private long beganAtNanos;

  RetainedSweep(Broker broker, BackgroundClient background, RetainedTopics topics) {
    this.broker = broker;
    this.background = background;
    this.loop = background.loop();
    this.topics = topics;
  }

  void start() {
    beganAtNanos = loop.nanoTime();
    continueAfter("");
  }

  private void continueAfter(String key) {
    topics.watchWrites();
    background
        .session()
        .readRecords(Retained.SPACE, key, PAGE_SIZE)
        .thenCompose(page -> sweep(page).thenApply(done -> page))
        .whenComplete(
            (page, failure) -> {
              topics.stopWatching();
              if (failure != null || page.isEmpty()) topics.counted().complete(null);
              if (failure != null) {
                if (!BackgroundClient.isStopping(failure))
                  LOG.error("Expired retained messages are no longer deleted", failure);
              } else if (page.isEmpty()) {
                rest(REST_FACTOR * TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganAtNanos));
              } else continueAfter(page.get(page.size() - 1).key());
            });
  }

  private CompletableFuture<Void> sweep(List<StoredRecord> page) {
    List<String> expired = new ArrayList<>();
    for (StoredRecord record : page) {
      Header header = Retained.read(record).message().header();
      topics.found(record.key());
      if (header.isExpiredAt(loop.nowMs())) expired.add(record.key());
      else topics.noteExpiry(header.expiresAtMs());
    }
    return expired.isEmpty()
        ? CompletableFuture.allOf()
        : background.session().deleteRecords(Retained.SPACE, expired, topics::letGo);
  }

  private void rest(long leastMs) {
    long periodMs = broker.config().settings().get(BrokerSettings.MESSAGE_EXPIRY_SCAN_PERIOD);
    if (periodMs <= 0) return;
    loop.schedule(
        () -> {
          if (topics.takeSweepDue(loop.nowMs())) start();
          else rest(0);
        },
        Math.max(periodMs, leastMs));
  }
}
