package io.letomq.core.internal.routing;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.LinkView.LinkKind;
import io.letomq.core.management.RouteStep;
import io.letomq.core.management.RouteStep.StepKind;
import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lays out every way from an address, and asks the {@link Router} which of them one message takes.
 * It changes nothing, and calls no plug-in. It is used once.
 */
final class RoutePreview {
  /** Diverts that part and meet again could otherwise double the ways at each step. */
  private static final int MAX_STEPS = 500;

  private final Router router;
  private final Topology topology;
  private final Destinations destinations;
  private final DivertTable diverts;
  private final List<LinkView> links;
  private int stepsLeft = MAX_STEPS;

  RoutePreview(
      Router router,
      Topology topology,
      Destinations destinations,
      DivertTable diverts,
      List<LinkView> links) {
    this.router = router;
    this.topology = topology;
    this.destinations = destinations;
    this.diverts = diverts;
    this.links = links;
  }

  /**
   * @param refusal why the message would not be let in, if it would not
   */
  RouteStep of(Message message, @Nullable String refusal) {
    return address(message, true, refusal);
  }

  private RouteStep address(Message named, boolean reached, @Nullable String refusal) {
    SendTarget target = topology.target(named.header().address());
    Address address = target.address();
    Message message = OriginNotes.toBareAddress(named);
    boolean routed = reached && refusal == null && !address.isDropping();
    List<Diverts.LiveDivert> taking =
        routed ? diverts.current().taking(address.name(), message) : List.of();
    Noted noted = new Noted();
    List<Queue> chosen = new ArrayList<>();
    boolean keepUnrouted = address.policy().deadLettersUnrouted();
    String unrouted =
        routed && !Diverts.takeAway(taking)
            ? router.choose(message, target, !taking.isEmpty(), "", keepUnrouted, chosen, noted)
            : null;
    Set<Queue> takers = new HashSet<>(chosen);

    List<RouteStep> next = new ArrayList<>();
    if (refusal != null) next.add(RouteStep.end(StepKind.REFUSED, "", true, refusal));
    next.addAll(
        some(
            diverts.current().watching(address.name()),
            taking::contains,
            divert -> divert(divert, message, taking.contains(divert))));
    next.addAll(queues(address, message, takers));
    next.addAll(wildcards(address, message, takers));
    var others = elsewhere(address, target.queueName(), new MessageFields(message), noted.shares);
    next.addAll(some(others, RouteStep::taken, step -> step));
    if (takers.contains(address.history()))
      next.add(RouteStep.end(StepKind.RETROACTIVE_QUEUE, "", true, ""));
    if (noted.newQueue != null)
      next.add(RouteStep.end(StepKind.NEW_QUEUE, noted.newQueue, true, ""));
    else if (unrouted != null) next.add(deadLetter(address, unrouted));
    if (reached && next.stream().noneMatch(RouteStep::taken))
      next.add(RouteStep.end(StepKind.DROPPED, "", true, routed ? "no queue takes it" : ""));
    return step(StepKind.ADDRESS, address, reached, address.routedCount(), next);
  }

  private RouteStep divert(Diverts.LiveDivert divert, Message message, boolean taken) {
    BrokerConfig.Divert config = divert.config();
    return new RouteStep(
        config.exclusive() ? StepKind.EXCLUSIVE_DIVERT : StepKind.DIVERT,
        config.name(),
        taken,
        divert.filter() == null ? null : config.filter(),
        divert.transformer() == null ? "" : "its transformer may change what follows",
        diverts.forwardedBy(config.name()),
        List.of(address(divert.forwarded(message, message.header().address()), taken, null)));
  }

  private List<RouteStep> wildcards(Address address, Message message, Set<Queue> takers) {
    Predicate<Address> taken = pattern -> pattern.queues().stream().anyMatch(takers::contains);
    return some(
        topology.wildcardsMatching(address),
        taken,
        each -> step(StepKind.WILDCARD, each, taken.test(each), -1, queues(each, message, takers)));
  }

  private List<RouteStep> queues(Address address, Message message, Set<Queue> takers) {
    return some(
        address.queues(), takers::contains, queue -> queue(queue, message, takers.contains(queue)));
  }

  private RouteStep queue(Queue queue, Message message, boolean taken) {
    OtherMembers others = topology.otherMembers();
    String twins = others == null ? "" : others.membersWithTwinOf(queue);
    String detail = twins.isEmpty() ? "" : "shared with " + twins;
    return new RouteStep(
        queue.definition().routingType() == RoutingType.ANYCAST
            ? StepKind.ANYCAST_QUEUE
            : StepKind.MULTICAST_QUEUE,
        queue.name(),
        taken,
        queue.definition().filter(),
        queue.isOpenToSenders() ? detail : "disabled, or keeps nothing without a consumer",
        queue.counters().sent(),
        links.stream()
            .filter(link -> link.kind() == LinkKind.BRIDGE && drains(link, queue))
            .map(link -> bridge(link, message, taken))
            .toList());
  }

  private static boolean drains(LinkView bridge, Queue queue) {
    String source = bridge.queue();
    return source != null && QualifiedName.parse(source).queueOrAddress().equals(queue.name());
  }

  private static RouteStep bridge(LinkView link, Message message, boolean queued) {
    Selector filter = Selectors.parse(link.filter());
    return new RouteStep(
        StepKind.BRIDGE,
        link.name(),
        queued && (filter == null || filter.matches(new MessageFields(message))),
        filter == null ? null : link.filter(),
        "to %s at %s%s"
            .formatted(
                requireNonNullElse(link.forwardingAddress(), message.header().address()),
                link.url(),
                link.connected() ? "" : ", which is down"),
        link.forwarded(),
        List.of());
  }

  private List<RouteStep> elsewhere(
      Address address, @Nullable String queueName, MessageFields fields, boolean offered) {
    OtherMembers others = topology.otherMembers();
    return others == null ? List.of() : others.preview(address, queueName, fields, offered);
  }

  private static RouteStep deadLetter(Address address, String reason) {
    String to = address.policy().settings().get(AddressSettings.DEAD_LETTER_ADDRESS);
    return RouteStep.end(to.isEmpty() ? StepKind.DROPPED : StepKind.DEAD_LETTER, to, true, reason);
  }

  private static RouteStep step(
      StepKind kind, Address address, boolean taken, long messages, List<RouteStep> next) {
    String detail = "";
    if (address.isDropping()) detail = "full, so it drops messages";
    else if (address.isBlocking()) detail = "full, so senders wait";
    return new RouteStep(kind, address.name(), taken, null, detail, messages, next);
  }

  /** As many ways as there is room for, beginning with those that are taken. */
  private <T> List<RouteStep> some(
      Collection<T> ways, Predicate<T> taken, Function<T, RouteStep> layOut) {
    List<RouteStep> steps = new ArrayList<>();
    for (T way :
        Stream.concat(ways.stream().filter(taken), ways.stream().filter(taken.negate())).toList()) {
      if (stepsLeft == 0) {
        steps.add(
            RouteStep.end(
                StepKind.OMITTED, "", taken.test(way), ways.size() - steps.size() + " more"));
        break;
      }
      stepsLeft--;
      steps.add(layOut.apply(way));
    }
    return steps;
  }

  /** What the router would have done at one address. */
  private final class Noted implements RoutingEffects {
    boolean shares;
    @Nullable String newQueue;

    @Override
    public boolean takesEveryTurn() {
      return true;
    }

    @Override
    public @Nullable Queue createQueue(Address address, String name, @Nullable RoutingType type) {
      destinations.checkOnDemand(Actor.broker(), address, name, type);
      newQueue = name;
      return null;
    }

    @Override
    public boolean share(
        Address address,
        @Nullable String queueName,
        MessageFields fields,
        String senderId,
        List<Queue> here) {
      shares = true;
      return elsewhere(address, queueName, fields, true).stream().anyMatch(RouteStep::taken);
    }
  }
}
