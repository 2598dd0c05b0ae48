package io.letomq.core.internal.cluster.format;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.internal.commit.Digests;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.QueueDefinition;
import org.jspecify.annotations.Nullable;

/**
 * A queue, as its member describes it to the others. This form is stored, and crosses links.
 *
 * @param key the same on every member whose queue takes the same messages under the same name. Such
 *     twins are one queue to the cluster. Both are durable or neither is, so that no stored backlog
 *     moves into memory
 * @param noLocal the client id whose messages it leaves out, or empty
 * @param temporary whether its address is
 * @param owned whether only the connection that made it may consume
 */
public record Binding(
    long key,
    String name,
    String address,
    RoutingType type,
    @Nullable String filter,
    String noLocal,
    boolean durable,
    boolean temporary,
    boolean owned,
    boolean exclusive,
    int groupBuckets) {
  private static final long VARIANT_MASK = (1L << 24) - 1;

  public static Binding of(Queue queue, boolean temporary, boolean owned) {
    QueueDefinition definition = queue.definition();
    Settings settings = queue.policy().settings();
    String noLocal = settings.get(QueueSettings.NO_LOCAL);
    boolean durable = queue.lifetime() == Lifetime.DURABLE;
    long stem = digest(definition.name(), definition.address(), definition.routingType().name());
    long variant =
        digest(noLocal, String.valueOf(durable), requireNonNullElse(definition.filter(), ""));
    return new Binding(
        stemOf(stem) | (variant & VARIANT_MASK),
        definition.name(),
        definition.address(),
        definition.routingType(),
        definition.filter(),
        noLocal,
        durable,
        temporary,
        owned,
        settings.get(QueueSettings.EXCLUSIVE),
        settings.get(QueueSettings.GROUP_BUCKETS));
  }

  /** The part of a key that stays when a queue's filter, no-local or durability changes. */
  public static long stemOf(long key) {
    return key & ~VARIANT_MASK;
  }

  private static long digest(String... parts) {
    return Digests.of(String.join("\0", parts)).getMostSignificantBits();
  }

  public static Binding read(BinaryReader in) {
    return new Binding(
        in.number(),
        Names.check(in.text()),
        Names.check(in.text()),
        in.flag() ? RoutingType.ANYCAST : RoutingType.MULTICAST,
        checked(in.optionalText()),
        in.text(),
        in.flag(),
        in.flag(),
        in.flag(),
        in.flag(),
        (int) in.number());
  }

  public BinaryWriter writeTo(BinaryWriter out) {
    return out.number(key)
        .text(name)
        .text(address)
        .flag(isAnycast())
        .value(filter)
        .text(noLocal)
        .flag(durable)
        .flag(temporary)
        .flag(owned)
        .flag(exclusive)
        .number(groupBuckets);
  }

  private static @Nullable String checked(@Nullable String filter) {
    Selectors.parse(filter);
    return filter;
  }

  public boolean isAnycast() {
    return type == RoutingType.ANYCAST;
  }
}
