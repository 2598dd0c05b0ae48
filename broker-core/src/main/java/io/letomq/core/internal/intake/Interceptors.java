package io.letomq.core.internal.intake;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.rules.PatternIndex;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.plugin.ClientInfo;
import io.letomq.core.plugin.GuardedInterceptor;
import io.letomq.core.plugin.Interceptor.Verdict;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.BrokerConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The configured interceptors, and which addresses each of them sees. Owned by the loop. */
public final class Interceptors {
  private record Scoped(GuardedInterceptor guarded, PatternIndex<Boolean> match) {
    boolean sees(String address) {
      return !Topology.isBuiltIn(address)
          && !address.equals(Cluster.ADDRESS)
          && !match.matching(address).isEmpty();
    }
  }

  private final List<Scoped> all = new ArrayList<>();

  public Interceptors(BrokerConfig config) {
    for (BrokerConfig.Interception entry : config.interceptors()) {
      PatternIndex<Boolean> match = new PatternIndex<>(config.wildcards());
      match.add(entry.match().isEmpty() ? config.wildcards().any() : entry.match(), true);
      all.add(new Scoped(new GuardedInterceptor(entry.interceptor()), match));
    }
  }

  /** The configured observer, followed by each interceptor that observes anything. */
  public @Nullable BrokerObserver observerAfter(@Nullable BrokerObserver configured) {
    BrokerObserver observer = configured;
    for (Scoped scoped : all) {
      if (scoped.guarded.observes()) observer = new Observer(observer, scoped);
    }
    return observer;
  }

  /**
   * Asks those that see the address, one after another. Completes on any thread, with the message
   * and its added properties, or with a {@link BrokerException}. Null if none sees it.
   */
  @Nullable CompletableFuture<Message> intercept(ClientInfo sender, String address, Message sent) {
    CompletableFuture<Message> result = null;
    for (Scoped scoped : all) {
      if (!scoped.sees(address)) continue;
      if (result == null) result = completedFuture(sent);
      result = result.thenCompose(message -> ask(scoped.guarded, sender, message));
    }
    return result;
  }

  private static CompletableFuture<Message> ask(
      GuardedInterceptor interceptor, ClientInfo sender, Message message) {
    return interceptor.send(sender, message).thenApply(verdict -> apply(verdict, message));
  }

  private static Message apply(Verdict verdict, Message message) {
    if (verdict instanceof Verdict.Refused refused)
      throw new BrokerException(BrokerException.Reason.MESSAGE_REFUSED, refused.reason());
    var added = ((Verdict.Allowed) verdict).properties();
    return added.isEmpty() ? message : message.withHeader(message.header().plusNotes(added));
  }

  private record Observer(@Nullable BrokerObserver earlier, Scoped scoped)
      implements BrokerObserver {
    @Override
    public void connected(ClientInfo client) {
      if (earlier != null) earlier.connected(client);
      scoped.guarded.tell(0, interceptor -> interceptor.connected(client));
    }

    @Override
    public void disconnected(ClientInfo client) {
      if (earlier != null) earlier.disconnected(client);
      scoped.guarded.tell(0, interceptor -> interceptor.disconnected(client));
    }

    @Override
    public @Nullable Runnable enqueued(Message message) {
      return earlier == null ? null : earlier.enqueued(message);
    }

    @Override
    public @Nullable Consumer<Settlement> delivered(
        ClientInfo consumer, String queue, Message message, int priorFailures) {
      Consumer<Settlement> first =
          earlier == null ? null : earlier.delivered(consumer, queue, message, priorFailures);
      if (!scoped.sees(message.header().address())) return first;
      scoped.guarded.tell(
          message.bytes().length, interceptor -> interceptor.delivered(consumer, queue, message));
      long id = message.id();
      return how -> {
        if (first != null) first.accept(how);
        if (how == Settlement.ACKNOWLEDGED)
          scoped.guarded.tell(0, interceptor -> interceptor.acknowledged(consumer, queue, id));
      };
    }
  }
}
