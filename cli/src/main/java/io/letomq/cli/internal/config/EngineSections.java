package io.letomq.cli.internal.config;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.selector.Selector;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.InvalidConfigException;
import io.letomq.core.settings.LimitSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.SecuritySettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.UserLimits;
import io.letomq.core.settings.Wildcards;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of broker.yaml that the engine is told: addresses, their rules and permissions. */
final class EngineSections {
  private static final Setting<String> NAME = Setting.text("name", "", "Its name.");
  private static final Setting<String> MATCH =
      Setting.text(
          "match", "", "An address, or a pattern in which * is one word and # any number of them.");
  private static final Setting<String> SECURITY_MATCH =
      Setting.text(
          "match",
          "",
          "An address, a pattern in which * is one word and # any number of them, or address::queue for one queue.");
  private static final Setting<String> USER = Setting.text("match", "", "A user's name.");
  static final Setting<String> FILTER =
      Setting.of(
          "filter", "", "A JMS selector that messages must match.", EngineSections::validSelector);
  private static final Setting<Boolean> DURABLE =
      Setting.flag("durable", true, "Whether the queue and its durable messages are stored.");
  private static final Setting<String> FROM =
      Setting.text("address", "", "The address whose messages are diverted.");
  private static final Setting<String> TO =
      Setting.text("forwarding-address", "", "The address that they go to.");
  private static final Setting<Boolean> EXCLUSIVE =
      Setting.flag("exclusive", false, "Moves the messages instead of copying them.");
  private static final Setting<DivertRouting> ROUTING =
      Setting.choice(
          "routing-type",
          DivertRouting.STRIP,
          "The routing type that they get: STRIP (none), PASS (their own), ANYCAST or MULTICAST.");

  private static final Section PERMISSIONS =
      Section.mapping(
          "permissions",
          "Each key takes a list of roles. A permission that is left out is nobody's.",
          Arrays.stream(Permission.values()).<Setting<?>>map(EngineSections::roles).toList());
  private static final Section ANYCAST =
      queues("anycast", "Queues that share the address's messages: each goes to one of them.");
  private static final Section MULTICAST =
      queues("multicast", "Queues that each get every message of the address.");

  static final Section SECURITY =
      Section.mapping(
          "security",
          "Logins.",
          Catalogue.of(SecuritySettings.class),
          LoginSections.LDAP,
          LoginSections.OIDC);
  static final Section LIMITS =
      Section.mapping(
          "limits",
          "How much a client may ask for. Open connections keep the limits that they began with.",
          Catalogue.of(LimitSettings.class));
  static final Section WILDCARDS =
      Section.mapping(
          "wildcard-addresses",
          "How wildcards are written, in matches and in subscriptions. The members of a cluster need the same.",
          Catalogue.of(Wildcards.class));

  static final Section SECURITY_SETTINGS =
      Section.list(
          "security-settings",
          "Who may do what. Only the closest match counts, even for the role admin, which by"
              + " default may do everything under #.",
          List.of(SECURITY_MATCH),
          List.of(),
          PERMISSIONS);
  static final Section USER_LIMITS =
      Section.list(
          "resource-limit-settings",
          "Limits for single users.",
          List.of(USER),
          Catalogue.of(UserLimits.class));
  static final Section ADDRESS_SETTINGS =
      Section.list(
          "address-settings",
          "How addresses behave. Entries merge key by key, and the closer match wins.",
          List.of(MATCH),
          Catalogue.of(AddressSettings.class));
  static final Section ADDRESSES =
      Section.list(
          "addresses",
          "Addresses and queues that exist from the start. Others are made on demand.",
          List.of(NAME),
          List.of(),
          ANYCAST,
          MULTICAST);
  static final Section DIVERTS =
      Section.list(
          "diverts",
          "Copies or moves messages from one address to another.",
          List.of(NAME, FROM, TO),
          List.of(FILTER, EXCLUSIVE, ROUTING),
          PluginSections.TRANSFORMER);

  /** Where each entry was read. Two that are equal may stand on different lines. */
  private final IdentityHashMap<Record, Block> sources = new IdentityHashMap<>();

  private EngineSections() {}

  /** Reads them, and makes the engine's own checks. */
  static BrokerConfig read(Block root) {
    EngineSections sections = new EngineSections();
    BrokerConfig config = root.at("", () -> sections.config(root));
    try {
      BrokerEngine.validate(config);
      return config;
    } catch (InvalidConfigException invalid) {
      Block source = sections.sources.getOrDefault(invalid.entry(), root);
      throw source.error("", String.valueOf(invalid.getMessage()));
    }
  }

  private <T extends Record> List<T> each(
      Block parent, Section section, Function<Block, T> reader) {
    List<T> entries = new ArrayList<>();
    for (Block block : parent.entries(section)) {
      T entry = reader.apply(block);
      sources.put(entry, block);
      entries.add(entry);
    }
    return entries;
  }

  private BrokerConfig config(Block root) {
    return BrokerConfig.DEFAULT
        .withSettings(root.settings())
        .withSecurity(root.child(SECURITY).settings())
        .withLimits(root.child(LIMITS).settings())
        .withWildcards(
            root.child(WILDCARDS).at("", () -> Wildcards.of(root.child(WILDCARDS).settings())))
        .withCluster(root.child(ClusterSections.CLUSTER).settings())
        .withSecuritySettings(each(root, SECURITY_SETTINGS, EngineSections::securityRule))
        .withUserLimits(each(root, USER_LIMITS, EngineSections::rule))
        .withAddressSettings(each(root, ADDRESS_SETTINGS, EngineSections::rule))
        .withAddresses(each(root, ADDRESSES, this::address))
        .withDiverts(each(root, DIVERTS, EngineSections::divert))
        .withInterceptors(each(root, PluginSections.INTERCEPTORS, PluginSections::interceptor));
  }

  private static BrokerConfig.Rule rule(Block entry) {
    return new BrokerConfig.Rule(entry.get(MATCH), without(entry, MATCH));
  }

  private static BrokerConfig.SecurityRule securityRule(Block entry) {
    Block permissions = entry.child(PERMISSIONS);
    Map<Permission, Set<String>> roles = new EnumMap<>(Permission.class);
    for (Permission permission : Permission.values()) {
      List<String> names = permissions.names(roles(permission));
      if (!names.isEmpty()) roles.put(permission, Set.copyOf(names));
    }
    return new BrokerConfig.SecurityRule(entry.get(SECURITY_MATCH), roles);
  }

  private BrokerConfig.Address address(Block entry) {
    Set<RoutingType> types = EnumSet.noneOf(RoutingType.class);
    List<BrokerConfig.Queue> queues = new ArrayList<>();
    for (RoutingType type : RoutingType.values()) {
      Section section = type == RoutingType.ANYCAST ? ANYCAST : MULTICAST;
      if (entry.has(section)) types.add(type);
      queues.addAll(each(entry, section, queue -> queue(queue, type)));
    }
    if (types.isEmpty()) types.add(RoutingType.ANYCAST);
    return new BrokerConfig.Address(entry.get(NAME), types, List.copyOf(queues));
  }

  private static BrokerConfig.Queue queue(Block entry, RoutingType type) {
    Settings own = without(entry, NAME, FILTER, DURABLE);
    return new BrokerConfig.Queue(entry.get(NAME), type, filter(entry), entry.get(DURABLE), own);
  }

  private static BrokerConfig.Divert divert(Block entry) {
    return new BrokerConfig.Divert(
        entry.get(NAME),
        entry.get(FROM),
        entry.get(TO),
        filter(entry),
        entry.get(EXCLUSIVE),
        entry.get(ROUTING),
        PluginSections.transformer(entry));
  }

  static @Nullable String filter(Block entry) {
    String filter = entry.get(FILTER);
    return filter.isBlank() ? null : filter;
  }

  private static String validSelector(String text) {
    if (!text.isBlank()) Selector.parse(text);
    return text;
  }

  private static Settings without(Block entry, Setting<?>... structural) {
    Map<String, String> texts = new HashMap<>(entry.settings().texts());
    for (Setting<?> setting : structural) texts.remove(setting.name());
    return Settings.of(texts);
  }

  private static Setting<String> roles(Permission permission) {
    return Setting.text(permission.key(), "", "The roles that have this permission.");
  }

  private static Section queues(String key, String description) {
    List<Setting<?>> optional =
        Stream.concat(Stream.of(FILTER, DURABLE), Catalogue.of(QueueSettings.class).stream())
            .toList();
    return Section.list(key, description, List.of(NAME), optional);
  }
}
