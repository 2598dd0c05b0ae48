package io.letomq.mqtt.internal.client;

import static java.util.Objects.requireNonNull;

import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.state.Retained;
import io.letomq.mqtt.internal.state.RetainedSearch;
import io.letomq.mqtt.internal.state.RetainedTopics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Sends new subscriptions their retained messages, one page at a time and no faster than the client
 * reads. Live messages follow only afterwards, so an old value never overtakes a newer one. What
 * was published since the subscription was made is among those, and is left out here.
 */
final class RetainedReplay {
  private final Link link;
  private final Outbound outbound;
  private final RetainedTopics topics;
  private final Map<Feed, Replay> waiting = new LinkedHashMap<>();
  private boolean running;

  RetainedReplay(Link link, Outbound outbound, RetainedTopics topics) {
    this.link = link;
    this.topics = topics;
    this.outbound = outbound;
  }

  /** The present point among the retained publications, for {@link #add}. */
  CompletableFuture<Long> mark() {
    return link.session().observe(topics::writeCount);
  }

  void add(Feed feed, long mark) {
    waiting.put(feed, new Replay(feed, mark));
    if (!running) startNext();
  }

  private void startNext() {
    running = false;
    while (!running && !waiting.isEmpty()) {
      Feed feed = waiting.keySet().iterator().next();
      Replay replay = requireNonNull(waiting.remove(feed));
      running = feed.isOpen();
      if (!running) continue;
      feed.pause();
      replay.readPage();
    }
  }

  private final class Replay implements Outbound.Source {
    private final Feed feed;
    private final RetainedSearch search;
    private final long mark;
    private int unwritten;

    Replay(Feed feed, long mark) {
      this.feed = feed;
      this.mark = mark;
      search = new RetainedSearch(feed.filter());
    }

    void readPage() {
      if (feed.isOpen() && search.hasNext()) {
        CompletableFuture<List<Retained>> page = search.next(link.session());
        link.after(page, () -> send(page.join()));
      } else {
        feed.flow();
        startNext();
      }
    }

    private void send(List<Retained> page) {
      unwritten = 1;
      for (Retained retained : page) {
        if (subscription().noLocal() && retained.publisher().equals(link.clientId())) continue;
        if (topics.isWrittenSince(mark, retained)) continue;
        unwritten++;
        outbound.deliverRetained(this, retained.message());
      }
      left();
    }

    @Override
    public void left() {
      if (--unwritten == 0) readPage();
    }

    @Override
    public Subscription subscription() {
      return feed.subscription();
    }

    @Override
    public boolean isOpen() {
      return feed.isOpen();
    }
  }
}
