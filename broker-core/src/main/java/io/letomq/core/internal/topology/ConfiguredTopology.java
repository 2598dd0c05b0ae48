package io.letomq.core.internal.topology;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueuePolicy;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.InvalidConfigException;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the addresses and queues in line with the configuration. */
public final class ConfiguredTopology {
  private static final Logger LOG = LoggerFactory.getLogger(ConfiguredTopology.class);
  private static final List<String> DEFAULT_QUEUES =
      List.of(
          AddressSettings.DEAD_LETTER_ADDRESS.defaultText(),
          AddressSettings.EXPIRY_ADDRESS.defaultText());

  private ConfiguredTopology() {}

  /**
   * Checks the configured names and filters.
   *
   * @throws InvalidConfigException for a bad name or filter, or a queue named twice
   */
  public static void validate(BrokerConfig config) {
    Set<String> queueNames = new HashSet<>();
    for (BrokerConfig.Address address : config.addresses()) {
      explain(address, "Address '" + address.name() + "'", () -> checkBare(address.name()));
      for (BrokerConfig.Queue queue : address.queues()) {
        explain(
            queue,
            "Queue '" + queue.name() + "'",
            () -> {
              checkBare(queue.name());
              Selectors.parse(queue.filter());
              QueuePolicy.check(queue.settings(), queue.durable());
            });
        if (!queueNames.add(queue.name()))
          throw new InvalidConfigException(
              queue,
              "Two queues are called '%s'. Rename one: a queue's name is unique across all addresses."
                  .formatted(queue.name()));
      }
    }
    for (BrokerConfig.Rule rule : config.addressSettings()) {
      for (Setting<String> setting :
          List.of(AddressSettings.DEAD_LETTER_ADDRESS, AddressSettings.EXPIRY_ADDRESS)) {
        String target = rule.settings().get(setting);
        String subject = "The " + setting.name() + " of '" + rule.match() + "'";
        if (!target.isEmpty()) explain(rule, subject, () -> checkBare(target));
      }
    }
  }

  public static void apply(Topology topology, BrokerConfig config) {
    Set<String> addresses = new HashSet<>();
    Set<String> queues = new HashSet<>();
    for (BrokerConfig.Address configured : withDefaults(config)) {
      Set<RoutingType> types = new HashSet<>(configured.routingTypes());
      configured.queues().forEach(queue -> types.add(queue.routingType()));
      if (types.isEmpty()) types.add(topology.address(configured.name()).presumedType());
      Address address = topology.define(configured.name(), types, Origin.CONFIGURED);
      addresses.add(address.name());
      for (BrokerConfig.Queue queue : configured.queues()) {
        apply(topology, address, queue);
        queues.add(queue.name());
      }
    }
    for (Queue queue : List.copyOf(topology.queues())) {
      if (queue.definition().origin() != Origin.CONFIGURED || queues.contains(queue.name()))
        continue;
      Address address = topology.address(queue.definition().address());
      if (isForced(address, AddressSettings.CONFIG_DELETE_QUEUES)
          || (!addresses.contains(address.name())
              && isForced(address, AddressSettings.CONFIG_DELETE_ADDRESSES))) {
        LOG.info("Deleting queue '{}', which has left the configuration", queue.name());
        topology.delete(queue, null);
      }
    }
    for (Address address : List.copyOf(topology.addresses())) {
      boolean left =
          requireNonNull(address.definition()).origin() == Origin.CONFIGURED
              && !addresses.contains(address.name());
      if (left
          && address.queues().isEmpty()
          && isForced(address, AddressSettings.CONFIG_DELETE_ADDRESSES)) topology.delete(address);
    }
  }

  private static void apply(Topology topology, Address address, BrokerConfig.Queue configured) {
    Lifetime lifetime = configured.durable() ? Lifetime.DURABLE : Lifetime.PROCESS;
    String filter = Selectors.parse(configured.filter()) == null ? null : configured.filter();
    String name = configured.name();
    Queue queue = topology.queue(name);
    Settings settings = configured.settings();
    // An operator's pause outlasts the next reading of the file.
    if (queue != null && queue.definition().settings().get(QueueSettings.PAUSED))
      settings = Settings.NONE.with(QueueSettings.PAUSED, true).overriddenBy(settings);
    QueueSpec spec =
        new QueueSpec(
            name, address.name(), configured.routingType(), filter, lifetime, false, settings);
    if (queue == null) {
      topology.create(address, spec, Origin.CONFIGURED, null);
      return;
    }
    if (queue.lifetime() != lifetime)
      LOG.warn(
          "Queue '{}' exists with another durability than is configured, and keeps it. Delete the queue to change that.",
          name);
    topology.update(queue, Topology.definitionOf(queue.id(), spec, Origin.CONFIGURED, null));
  }

  /** Adds DLQ and ExpiryQueue, unless the configuration uses those names itself. */
  private static List<BrokerConfig.Address> withDefaults(BrokerConfig config) {
    List<BrokerConfig.Address> addresses = new ArrayList<>(config.addresses());
    Set<String> used = new HashSet<>();
    for (BrokerConfig.Address address : config.addresses()) {
      used.add(address.name());
      address.queues().forEach(queue -> used.add(queue.name()));
    }
    for (String name : DEFAULT_QUEUES) {
      if (used.contains(name)) continue;
      var queue = new BrokerConfig.Queue(name, RoutingType.ANYCAST, null, true, Settings.NONE);
      addresses.add(new BrokerConfig.Address(name, Set.of(), List.of(queue)));
    }
    return addresses;
  }

  private static boolean isForced(
      Address address, Setting<AddressSettings.DeletionPolicy> setting) {
    return address.policy().settings().get(setting) == AddressSettings.DeletionPolicy.FORCE;
  }

  private static void checkBare(String name) {
    if (QualifiedName.parse(Names.check(name)).queue() != null
        || HistoryQueues.isHistory(name)
        || Names.isReserved(name)
        || name.equals(Broker.MANAGEMENT_ADDRESS)) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_NAME,
          "The name holds '::' or is reserved for the broker. Choose another.");
    }
  }

  private static void explain(Record entry, String subject, Runnable check) {
    try {
      check.run();
    } catch (BrokerException invalid) {
      throw new InvalidConfigException(entry, subject + ": " + invalid.getMessage());
    }
  }
}
