package io.letomq.core.internal.cluster;

import io.letomq.core.internal.routing.Load;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A member's state, or a change to it.
 *
 * @param life rises each time that the member goes live
 * @param number counts its changes within that life
 * @param whole whether this is all of its state, and not one change
 * @param removed the keys of queues that are gone
 * @param groupOwners the members that it has given groups to, as their arbiter
 * @param fullAddresses what it holds for each. One that has room again has no load
 */
record News(
    UUID member,
    long life,
    long number,
    boolean whole,
    Profile profile,
    List<Item> queues,
    List<Long> removed,
    Map<UUID, UUID> groupOwners,
    Map<String, Load> fullAddresses) {
  /** A queue and its consumers. */
  record Item(Binding binding, Demand demand) {}

  static News read(BinaryReader in) {
    return new News(
        Wire.id(in),
        in.number(),
        in.number(),
        in.flag(),
        Profile.read(in),
        Wire.list(in, item -> new Item(Binding.read(item), Demand.read(item))),
        Wire.list(in, BinaryReader::number),
        Wire.optionalMap(in, Wire::id, Wire::id),
        Wire.optionalMap(
            in, name -> Names.check(name.text()), load -> new Load(load.number(), load.number())));
  }

  byte[] toBytes() {
    BinaryWriter out = new BinaryWriter(256);
    profile.writeTo(Wire.id(out, member).number(life).number(number).flag(whole));
    Wire.list(out, queues, item -> item.demand().writeTo(item.binding().writeTo(out)));
    Wire.list(out, removed, out::number);
    out.number(groupOwners.size());
    groupOwners.forEach((group, owner) -> Wire.id(Wire.id(out, group), owner));
    out.number(fullAddresses.size());
    fullAddresses.forEach(
        (name, load) -> out.text(name).number(load.messages()).number(load.bytes()));
    return out.toByteArray();
  }

  /**
   * Whether it comes next for someone who has heard this much. Each link carries a whole state and
   * then every change, so what does not fit has come, or will come, another way.
   */
  boolean follows(long heardLife, long heardNumber) {
    if (life != heardLife) return whole && life > heardLife;
    return whole ? number > heardNumber : number == heardNumber + 1;
  }
}
