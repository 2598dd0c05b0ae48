package io.letomq.core.internal.routing;

import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the addresses that a message would fill: its own, the wildcards that subscribe to it
 * here or on other members, and the targets of the diverts that would take it.
 */
final class Fullness {
  private final Topology topology;
  private final Router router;

  Fullness(Topology topology, Router router) {
    this.topology = topology;
    this.router = router;
  }

  /**
   * The first of them that passes the test, or null.
   *
   * @param message null for one that is not known yet, which no divert with a filter takes
   */
  @Nullable Address find(
      Destination destination, @Nullable Message message, Predicate<Address> test) {
    Names.Qualified name = Names.split(destination.name());
    Address address = topology.address(name.address());
    List<Diverts.Divert> taking = divertsTaking(address, message);
    if (taking.isEmpty() || !taking.get(0).config().exclusive()) {
      if (test.test(address)) return address;
      RoutingType type = destination.routingType();
      for (Address pattern :
          name.queue() == null ? topology.wildcardsMatching(address) : List.<Address>of()) {
        if ((type == null || pattern.routingTypes().contains(type)) && test.test(pattern))
          return pattern;
      }
      OtherMembers others = topology.otherMembers();
      if (others != null && name.queue() == null) {
        for (Address pattern : others.wildcardsMatching(address, type)) {
          if (!topology.wildcardsMatching(address).contains(pattern) && test.test(pattern))
            return pattern;
        }
      }
    }
    for (Diverts.Divert divert : taking) {
      Destination target = divert.target(destination);
      Message moved =
          message == null
              ? null
              : Moves.moved(message, address.name, divert.config().name(), target);
      Address found = find(target, moved, test);
      if (found != null) return found;
    }
    return null;
  }

  /** The exclusive ones, or else the others. */
  private List<Diverts.Divert> divertsTaking(Address address, @Nullable Message message) {
    List<Diverts.Divert> watching = router.divertsOf(address);
    if (watching.isEmpty()) return watching;
    MessageFields fields = message == null ? null : new MessageFields(message);
    List<Diverts.Divert> taking =
        watching.stream()
            .filter(divert -> fields == null ? divert.filter() == null : divert.takes(fields))
            .toList();
    List<Diverts.Divert> exclusive =
        taking.stream().filter(divert -> divert.config().exclusive()).toList();
    return exclusive.isEmpty() ? taking : exclusive;
  }
}
