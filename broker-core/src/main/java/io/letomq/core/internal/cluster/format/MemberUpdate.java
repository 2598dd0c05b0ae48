package io.letomq.core.internal.cluster.format;

import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * A member's state, or a change to it.
 *
 * @param epoch rises each time that the member goes live
 * @param number counts its changes within that epoch
 * @param whole whether this is all of its state, and not one change
 * @param removed the keys of queues that are gone
 * @param groupOwners the members that it has given groups to, as their arbiter
 * @param fullAddresses one that has room again has {@link Overflow#NONE}
 */
public record MemberUpdate(
    UUID member,
    long epoch,
    long number,
    boolean whole,
    MemberInfo info,
    List<QueueState> queues,
    List<Long> removed,
    Map<UUID, UUID> groupOwners,
    Map<String, Overflow> fullAddresses) {
  /** A queue and its consumers. */
  public record QueueState(Binding binding, Demand demand) {}

  public static MemberUpdate read(BinaryReader in) {
    return new MemberUpdate(
        in.id(),
        in.number(),
        in.number(),
        in.flag(),
        MemberInfo.read(in),
        in.listOf(() -> new QueueState(Binding.read(in), Demand.read(in))),
        in.listOf(in::number),
        optionalMap(in, in::id, in::id),
        optionalMap(in, () -> Names.check(in.text()), () -> Overflow.read(in)));
  }

  /** Empty at the end of the input, so that members can be upgraded one at a time. */
  private static <K, V> Map<K, V> optionalMap(BinaryReader in, Supplier<K> key, Supplier<V> value) {
    Map<K, V> map = new LinkedHashMap<>();
    for (int left = in.hasRemaining() ? in.length() : 0; left > 0; left--)
      map.put(key.get(), value.get());
    return map;
  }

  byte[] toBytes() {
    BinaryWriter out = new BinaryWriter(256);
    info.writeTo(out.id(member).number(epoch).number(number).flag(whole));
    out.listOf(queues, item -> item.demand().writeTo(item.binding().writeTo(out)));
    out.listOf(removed, out::number);
    out.number(groupOwners.size());
    groupOwners.forEach((group, owner) -> out.id(group).id(owner));
    out.number(fullAddresses.size());
    fullAddresses.forEach((name, overflow) -> overflow.writeTo(out.text(name)));
    return out.toByteArray();
  }

  /**
   * Whether it comes next for someone who has heard this much. Each link carries a whole state and
   * then every change, so what does not fit has come, or will come, another way.
   */
  public boolean follows(long heardEpoch, long heardNumber) {
    if (epoch != heardEpoch) return whole && epoch > heardEpoch;
    return whole ? number > heardNumber : number == heardNumber + 1;
  }
}
