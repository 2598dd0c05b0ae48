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
  private final MqttContext context;
  private final OutboundPublishes outbound;
  private final RetainedTopics topics;
  private final Map<SubscriptionConsumer, Replay> waiting = new LinkedHashMap<>();
  private boolean running;

  RetainedReplay(MqttContext context, OutboundPublishes outbound, RetainedTopics topics) {
    this.context = context;
    this.topics = topics;
    this.outbound = outbound;
  }

  /** The present point among the retained publications, for {@link #add}. */
  CompletableFuture<Long> mark() {
    return context.session().observe(topics::writeCount);
  }

  void add(SubscriptionConsumer subscriber, long mark) {
    waiting.put(subscriber, new Replay(subscriber, mark));
    if (!running) startNext();
  }

  private void startNext() {
    running = false;
    while (!running && !waiting.isEmpty()) {
      SubscriptionConsumer subscriber = waiting.keySet().iterator().next();
      Replay replay = requireNonNull(waiting.remove(subscriber));
      running = subscriber.isOpen();
      if (!running) continue;
      subscriber.pause();
      replay.readPage();
    }
  }

  private final class Replay implements OutboundPublishes.Source {
    private final SubscriptionConsumer subscriber;
    private final RetainedSearch search;
    private final long mark;
    private int unwritten;

    Replay(SubscriptionConsumer subscriber, long mark) {
      this.subscriber = subscriber;
      this.mark = mark;
      search = new RetainedSearch(subscriber.filter());
    }

    void readPage() {
      if (subscriber.isOpen() && search.hasNext()) {
        CompletableFuture<List<Retained>> page = search.next(context.session());
        context.after(page, () -> send(page.join()));
      } else {
        subscriber.flow();
        startNext();
      }
    }

    private void send(List<Retained> page) {
      unwritten = 1;
      for (Retained retained : page) {
        if (subscription().noLocal() && retained.publisher().equals(context.clientId())) continue;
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
      return subscriber.subscription();
    }

    @Override
    public boolean isOpen() {
      return subscriber.isOpen();
    }
  }
}
