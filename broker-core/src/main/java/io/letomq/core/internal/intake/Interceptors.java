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

  /** One for each interceptor that observes anything. */
  public List<BrokerObserver> observers() {
    return all.stream()
        .filter(scoped -> scoped.guarded.observes())
        .<BrokerObserver>map(Observer::new)
        .toList();
  }

  /**
   * Asks those that see the address, one after another. Completes on any thread, with the message
   * and its added properties, or with a {@link BrokerException}. Null if none sees it.
   */
  @Nullable CompletableFuture<Message> intercept(ClientInfo sender, String address, Message sent) {
    CompletableFuture<Message> result = null;
    for (Scoped scoped : all) {
      if (!scoped.sees(address)) continue;
      result =
          (result == null ? completedFuture(sent) : result)
              .thenCompose(
                  message ->
                      scoped
                          .guarded
                          .send(sender, message)
                          .thenApply(verdict -> apply(verdict, message)));
    }
    return result;
  }

  private static Message apply(Verdict verdict, Message message) {
    if (verdict instanceof Verdict.Refused refused)
      throw new BrokerException(BrokerException.Reason.MESSAGE_REFUSED, refused.reason());
    var added = ((Verdict.Accepted) verdict).properties();
    return added.isEmpty() ? message : message.withHeader(message.header().plusNotes(added));
  }

  private record Observer(Scoped scoped) implements BrokerObserver {
    @Override
    public void connected(ClientInfo client) {
      scoped.guarded.tell(0, interceptor -> interceptor.connected(client));
    }

    @Override
    public void disconnected(ClientInfo client) {
      scoped.guarded.tell(0, interceptor -> interceptor.disconnected(client));
    }

    @Override
    public @Nullable Consumer<Settlement> delivered(
        ClientInfo consumer, String queue, Message message, int priorFailures) {
      if (!scoped.sees(message.header().address())) return null;
      scoped.guarded.tell(
          message.bytes().length, interceptor -> interceptor.delivered(consumer, queue, message));
      long id = message.id();
      return how -> {
        if (how == Settlement.ACKNOWLEDGED)
          scoped.guarded.tell(0, interceptor -> interceptor.acknowledged(consumer, queue, id));
      };
    }
  }
}
