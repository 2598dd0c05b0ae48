package io.letomq.openwire.internal.message;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.Destination;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.Wildcards;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.Prefixes;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTopic;
import org.jspecify.annotations.Nullable;

/** Between a client's destinations and the broker's, by the rules of one acceptor. */
public final class OpenWireDestinations {
  private static final int MAX_PARTS = 100;
  private static final Wildcards ACTIVEMQ = new Wildcards(".", ">", "*");

  private final Prefixes prefixes;
  private final VirtualTopics virtualTopics;
  private final Wildcards wildcards;
  private @Nullable ActiveMQDestination latest;
  private List<Destination> latestResolved = List.of();

  public OpenWireDestinations(Prefixes prefixes, VirtualTopics virtualTopics, Wildcards wildcards) {
    this.wildcards = wildcards;
    this.prefixes = prefixes;
    this.virtualTopics = virtualTopics;
  }

  /** One destination, or each part of a composite one. Most sends go where the last one went. */
  public List<Destination> resolve(@Nullable ActiveMQDestination named) {
    if (named == null) throw new ProtocolViolation("a command lacks its destination");
    if (!named.equals(latest)) {
      latestResolved = parts(named).stream().map(this::resolveOne).distinct().toList();
      latest = named;
    }
    return latestResolved;
  }

  public static List<ActiveMQDestination> parts(ActiveMQDestination named) {
    if (!named.isComposite()) return List.of(named);
    List<ActiveMQDestination> parts = List.of(named.getCompositeDestinations());
    if (parts.isEmpty() || parts.size() > MAX_PARTS)
      throw new BrokerException(
          Reason.INVALID_NAME,
          "A composite destination has 1 to %d parts, and this one has %d."
              .formatted(MAX_PARTS, parts.size()));
    return parts;
  }

  /** For a destination that is not composite. */
  public Destination resolveOne(ActiveMQDestination named) {
    VirtualTopics.Match virtual = virtualTopicOf(named);
    if (virtual == null)
      return prefixes.resolve(plain(named, withBrokersSigns(named.getPhysicalName())));
    return Destination.of(
        withBrokersSigns(virtual.topic()) + "::" + named.getPhysicalName(), RoutingType.MULTICAST);
  }

  public VirtualTopics.@Nullable Match virtualTopicOf(ActiveMQDestination named) {
    String name = named.getPhysicalName();
    boolean possible =
        named.isQueue() && !named.isTemporary() && QualifiedName.parse(name).queue() == null;
    return possible ? virtualTopics.match(name) : null;
  }

  /** A reply-to keeps its name, so that it comes back as it was. */
  public static Destination plain(ActiveMQDestination named) {
    return plain(named, named.getPhysicalName());
  }

  /**
   * As a client is to see it.
   *
   * @throws MalformedMessageException if OpenWire cannot name it
   */
  public static ActiveMQDestination shown(Destination destination, RoutingType otherwise) {
    boolean topic =
        requireNonNullElse(destination.routingType(), otherwise) == RoutingType.MULTICAST;
    // The client would fail on what follows a question mark, taking it for options.
    String name = destination.name().replace("?", "%3F");
    try {
      if (destination.temporary())
        return topic ? new ActiveMQTempTopic(name) : new ActiveMQTempQueue(name);
      return topic ? new ActiveMQTopic(name) : new ActiveMQQueue(name);
    } catch (IllegalArgumentException blank) {
      throw new MalformedMessageException("it names a blank destination", blank);
    }
  }

  private static Destination plain(ActiveMQDestination named, String name) {
    return new Destination(
        name.replace("%3F", "?"),
        named.isTopic() ? RoutingType.MULTICAST : RoutingType.ANYCAST,
        named.isTemporary());
  }

  /**
   * A pattern may be written in ActiveMQ's way or in the broker's. Any other name stays as it is.
   */
  private String withBrokersSigns(String name) {
    if (!ACTIVEMQ.isPattern(name)) return name;
    return ACTIVEMQ.words(name).stream()
        .map(
            word ->
                word.equals(ACTIVEMQ.any())
                    ? wildcards.any()
                    : word.equals(ACTIVEMQ.one()) ? wildcards.one() : word)
        .collect(Collectors.joining(wildcards.delimiter()));
  }
}
