package io.letomq.core.internal.access;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.BrokerConfig.SecurityRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks permissions. */
public record Access(Topology topology, Notifier notifier) {

  /**
   * Refuses an actor who lacks the permission.
   *
   * @throws BrokerException NOT_PERMITTED
   */
  public void check(Actor actor, Permission permission, Address address) {
    check(actor, permission, address, null);
  }

  /** The same for one of the address's queues, whose own rule replaces the address's. */
  public void check(Actor actor, Permission permission, Address address, @Nullable String queue) {
    SecurityRule own = ownRule(address, queue);
    if (own == null) checkRule(actor, permission, address.name(), address.security());
    else checkRule(actor, permission, own.match(), own);
  }

  /** Refuses anyone but another member of this broker's cluster. */
  private void checkMember(Actor actor) {
    User user = actor.user();
    OtherMembers others = topology.otherMembers();
    if (user == null || others == null || !others.isMember(user))
      throw new BrokerException(
          BrokerException.Reason.NOT_PERMITTED,
          "Only the members of this broker's cluster may send to '%s'. Choose another address."
              .formatted(Cluster.ADDRESS));
  }

  public boolean permits(Actor actor, Permission permission, Address address) {
    return permits(actor, permission, address, null);
  }

  public boolean permits(
      Actor actor, Permission permission, Address address, @Nullable String queue) {
    User user = actor.user();
    return user == null
        || (Rules.grants(
                requireNonNullElse(ownRule(address, queue), address.security()), user, permission)
            && closerRules(address).stream()
                .allMatch(rule -> Rules.grants(rule, user, permission)));
  }

  /** Whether a setting for this very address, and not for a wildcard, gives the permission. */
  public boolean permitsByName(Actor actor, Permission permission, Address address) {
    return address.security().match().equals(address.name()) && permits(actor, permission, address);
  }

  /** Whether the actor has the permission manage on the management address. */
  public boolean manages(Actor actor) {
    return permits(actor, Permission.MANAGE, topology.address(Broker.MANAGEMENT_ADDRESS));
  }

  public void checkSending(Actor actor, SendTarget target) {
    Address address = target.address();
    if (address.name().equals(Broker.MANAGEMENT_ADDRESS)) check(actor, Permission.MANAGE, address);
    else if (address.name().equals(Cluster.ADDRESS)) checkMember(actor);
    else check(actor, Permission.SEND, address, target.queueName());
  }

  public void checkReading(Actor actor, Permission permission, Queue queue) {
    checkReading(actor, permission, topology.address(queue.definition().address()), queue.name());
  }

  /** A wildcard must not be a way to read addresses that have a closer rule of their own. */
  void checkReading(Actor actor, Permission permission, Address address, @Nullable String queue) {
    check(actor, permission, address, queue);
    for (SecurityRule rule : closerRules(address)) checkRule(actor, permission, rule.match(), rule);
  }

  private @Nullable SecurityRule ownRule(Address address, @Nullable String queue) {
    return queue == null ? null : topology.rules().securityOfQueue(address.name(), queue);
  }

  private List<SecurityRule> closerRules(Address address) {
    return address.isPattern() ? topology.rules().securityWithin(address.name()) : List.of();
  }

  private void checkRule(Actor actor, Permission permission, String address, SecurityRule rule) {
    User user = actor.user();
    if (user == null || Rules.grants(rule, user, permission)) return;
    notifier.tell(
        Notifier.Type.SECURITY_PERMISSION_VIOLATION,
        details -> {
          details.put(Notifier.ADDRESS, address);
          details.put(Notifier.USER, user.name());
          details.put(Notifier.CHECK_TYPE, permission.name());
        });
    throw new BrokerException(
        BrokerException.Reason.NOT_PERMITTED,
        "User '%s' lacks the permission %s on '%s'. Give it to one of the user's roles in the security setting for '%s'."
            .formatted(user.name(), permission.key(), address, rule.match()));
  }
}
