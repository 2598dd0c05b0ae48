package io.letomq.core.plugin;

import io.letomq.core.loop.LogPace;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.Interceptor.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An {@link Interceptor} behind two guards, so that no send waits for its observing, and with a
 * check of what it answers. Any thread may use it.
 */
public final class GuardedInterceptor {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedInterceptor.class);
  private static final Duration DEADLINE = Duration.ofSeconds(5);
  private static final int SENDS_AT_ONCE = 16;
  private static final int MAX_REASON_CHARS = 1000;
  private static final int MAX_PROPERTIES = 32;
  private static final int MAX_PROPERTY_CHARS = 4096;
  private static final long MAX_BACKLOG_BYTES = 8 << 20;
  private static final long EVENT_BYTES = 400;

  /** The broker's own notes begin with an underscore, and steer routing. */
  private static final Pattern NAME = Pattern.compile("(?!JMS|AMQ)[A-Za-z][\\w.-]{0,99}");

  private static final Set<Class<?>> TYPES =
      Set.of(
          String.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);
  private static final Set<String> EVENTS =
      Set.of("connected", "disconnected", "delivered", "acknowledged");

  private final Interceptor interceptor;
  private final String name;
  private final PluginGuard sends;
  private final PluginGuard events;
  private final AtomicLong backlogBytes = new AtomicLong();
  private final LogPace sendWarnings = new LogPace(Duration.ofSeconds(1), System::nanoTime);
  private final LogPace eventWarnings = new LogPace(Duration.ofSeconds(1), System::nanoTime);

  public GuardedInterceptor(Interceptor interceptor) {
    this.interceptor = interceptor;
    name = "The interceptor " + interceptor.getClass().getName();
    sends = new PluginGuard(name, DEADLINE, SENDS_AT_ONCE);
    events = new PluginGuard(name, DEADLINE);
  }

  /** Whether it has a method for any event. */
  public boolean observes() {
    return Arrays.stream(interceptor.getClass().getMethods())
        .anyMatch(
            method ->
                EVENTS.contains(method.getName())
                    && method.getDeclaringClass() != Interceptor.class);
  }

  /** Never fails: a fault of the interceptor is logged, and is a refusal. */
  public CompletableFuture<Verdict> send(ClientInfo sender, Message message) {
    return sends
        .call(() -> checked(interceptor.send(sender, message)))
        .exceptionally(
            failure -> {
              if (sendWarnings.isDue())
                LOG.warn(
                    "A send to '{}' fails: {}",
                    message.header().address(),
                    failure.getMessage(),
                    failure);
              return Verdict.refuse(
                  name + " failed, so the message was not taken. The broker's log has the cause.");
            });
  }

  /**
   * Tells it of an event, unless too many wait.
   *
   * @param bytes what the event keeps of a message
   */
  public void tell(long bytes, Consumer<Interceptor> event) {
    if (backlogBytes.get() > MAX_BACKLOG_BYTES) {
      if (eventWarnings.isDue()) LOG.warn("{} is too slow, and misses events", name);
      return;
    }
    backlogBytes.addAndGet(EVENT_BYTES + bytes);
    events
        .call(
            () -> {
              event.accept(interceptor);
              return true;
            })
        .whenComplete(
            (told, failure) -> {
              backlogBytes.addAndGet(-EVENT_BYTES - bytes);
              if (failure != null && eventWarnings.isDue())
                LOG.warn("An event was not observed: {}", failure.getMessage(), failure);
            });
  }

  private Verdict checked(Verdict verdict) {
    if (verdict instanceof Verdict.Refused refused) {
      String reason = refused.reason();
      return Verdict.refuse(reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS)));
    }
    if (!(verdict instanceof Verdict.Allowed accepted))
      throw new IllegalArgumentException("its verdict is null");
    Map<String, Object> properties = Map.copyOf(accepted.properties());
    if (properties.size() > MAX_PROPERTIES)
      throw new IllegalArgumentException("it adds more than " + MAX_PROPERTIES + " properties");
    properties.forEach(GuardedInterceptor::checkProperty);
    return Verdict.accept(properties);
  }

  private static void checkProperty(String key, Object value) {
    if (!NAME.matcher(key).matches())
      throw new IllegalArgumentException(
          "the property name '%s' does not match %s".formatted(key, NAME));
    if (!TYPES.contains(value.getClass()) || value.toString().length() > MAX_PROPERTY_CHARS)
      throw new IllegalArgumentException(
          "the property '%s' is no boolean, number, or text of up to %d characters"
              .formatted(key, MAX_PROPERTY_CHARS));
  }
}
