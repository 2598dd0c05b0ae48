package io.letomq.cli.internal.server;

import static java.util.Objects.requireNonNull;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.PluginException;
import io.letomq.core.plugin.PluginGuard;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The broker as a connector service gets it. The engine calls a protocol's callbacks on its loop
 * and trusts them, so each one that a service hands in is put behind a guard first.
 */
final class GuardedBroker {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedBroker.class);

  /** What takes callbacks, or leads to something that does. */
  private static final Set<Class<?>> WRAPPED =
      Set.of(Connection.class, Session.class, Transaction.class, Cluster.class);

  /** The loop cannot go on without the answer, so this is all that a service can hold it up for. */
  private static final Duration LOOP_DEADLINE = Duration.ofSeconds(1);

  private final PluginGuard handOvers;
  private final PluginGuard forLoop;

  GuardedBroker(String serviceName) {
    handOvers = new PluginGuard(serviceName, PluginGuard.START_DEADLINE);
    forLoop = new PluginGuard(serviceName, LOOP_DEADLINE);
  }

  Broker around(Broker broker) {
    return (Broker) wrap(Broker.class, broker);
  }

  private Object wrap(Class<?> type, Object target) {
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("equals")
                ? proxy == arguments[0]
                : call(target, method, arguments);
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private @Nullable Object call(Object target, Method method, Object[] given) throws Throwable {
    Class<?>[] types = method.getParameterTypes();
    Object[] arguments = new Object[types.length];
    Arrays.setAll(arguments, i -> guarded(types[i], given[i]));
    try {
      Object result = method.invoke(target, arguments);
      if (method.getName().equals("connect"))
        return wrapWhenConnected((CompletableFuture<?>) result);
      return WRAPPED.contains(method.getReturnType())
          ? wrap(method.getReturnType(), result)
          : result;
    } catch (InvocationTargetException thrown) {
      throw requireNonNull(thrown.getCause());
    }
  }

  /** Not a dependent future, which would wrap a refusal. */
  private CompletableFuture<Object> wrapWhenConnected(CompletableFuture<?> login) {
    CompletableFuture<Object> wrapped = new CompletableFuture<>();
    login.whenComplete(
        (connection, failure) -> {
          if (failure == null) wrapped.complete(wrap(Connection.class, connection));
          else wrapped.completeExceptionally(failure);
        });
    return wrapped;
  }

  @SuppressWarnings("unchecked") // The only predicate tests a record's key.
  private Object guarded(Class<?> type, Object given) {
    if (type == Client.class) return new GuardedClient((Client) given);
    if (type == Receiver.class)
      return new FixedReceiver((Receiver) given, ((Receiver) given).failsWhenLost());
    if (type == Supplier.class) return (Supplier<?>) () -> read((Supplier<?>) given);
    if (type == Predicate.class)
      return (Predicate<String>) key -> test(() -> ((Predicate<String>) given).test(key));
    if (type == Runnable.class)
      return (Runnable) () -> test(Executors.callable((Runnable) given, true));
    return given;
  }

  private @Nullable Object read(Supplier<?> reader) {
    try {
      return forLoop.await(() -> Optional.ofNullable(reader.get())).orElse(null);
    } catch (PluginException failure) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_ARGUMENT, String.valueOf(failure.getMessage()));
    }
  }

  /** False if it fails. */
  private boolean test(Callable<Boolean> callback) {
    try {
      return forLoop.await(callback);
    } catch (PluginException failure) {
      LOG.error("{} in a callback", failure.getMessage(), failure);
      return false;
    }
  }

  /** The loop asks it one thing, whose answer must not change. */
  private record FixedReceiver(Receiver own, boolean failsWhenLost) implements Receiver {
    @Override
    public void deliver(Delivery delivery, Message message) {
      own.deliver(delivery, message);
    }

    @Override
    public void ended(BrokerException reason) {
      own.ended(reason);
    }
  }

  /** Answers the loop from what the service said on its own thread, and passes the rest on. */
  private final class GuardedClient implements Client {
    private final Client own;
    private final Executor executor;
    private final String protocol;
    private final String remoteAddress;
    private volatile long writtenBytes;

    GuardedClient(Client own) {
      this.own = own;
      executor = own.executor();
      protocol = requireNonNull(own.protocol());
      remoteAddress = requireNonNull(own.remoteAddress());
    }

    @Override
    public Executor executor() {
      return task ->
          handOvers
              .call(Executors.callable(() -> executor.execute(task), true))
              .exceptionally(GuardedBroker::handOverFailed);
    }

    @Override
    public String protocol() {
      return protocol;
    }

    @Override
    public String remoteAddress() {
      return remoteAddress;
    }

    @Override
    public long writtenBytes() {
      return writtenBytes;
    }

    @Override
    public void flush() {
      own.flush();
      writtenBytes = own.writtenBytes();
    }

    @Override
    public void pauseReading(boolean paused) {
      own.pauseReading(paused);
    }

    @Override
    public void gathered(long change) {
      own.gathered(change);
    }

    @Override
    public void topologyChanged() {
      own.topologyChanged();
    }

    @Override
    public void disconnected(BrokerException reason) {
      own.disconnected(reason);
    }
  }

  private static boolean handOverFailed(Throwable failure) {
    // A service that has been closed has stopped its executor too.
    if (!(failure.getCause() instanceof RejectedExecutionException))
      LOG.error("{} in its executor", failure.getMessage(), failure);
    return false;
  }
}
