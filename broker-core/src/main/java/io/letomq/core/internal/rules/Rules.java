package io.letomq.core.internal.rules;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.Rule;
import io.letomq.core.settings.BrokerConfig.SecurityRule;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Limit;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.UserLimits;
import io.letomq.core.settings.Wildcards;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One configuration, ready to be asked about any address. */
public final class Rules {
  /** No rule meant for other addresses may drop what is on its way to another member. */
  private static final Settings LINK_SETTINGS =
      Settings.NONE.with(AddressSettings.MAX_DELIVERY_ATTEMPTS, -1);

  private final BrokerConfig config;
  private final boolean storesDuplicateIds;
  private final PatternIndex<Rule> addressRules;
  private final PatternIndex<SecurityRule> securityRules;
  private final Map<String, SecurityRule> securityByMatch = new LinkedHashMap<>();

  /** By address::queue. No wildcard reaches them. */
  private final Map<String, SecurityRule> securityByQueue = new HashMap<>();

  /** Many addresses share a few combinations of rules. */
  private final Map<List<Rule>, AddressPolicy> policies = new HashMap<>();

  private final Set<FullPolicy> fullPolicies = EnumSet.noneOf(FullPolicy.class);

  public Rules(BrokerConfig config) {
    this.config = config;
    addressRules = new PatternIndex<>(wildcards());
    securityRules = new PatternIndex<>(wildcards());
    storesDuplicateIds = get(BrokerSettings.PERSIST_ID_CACHE);
    for (Rule rule : config.addressSettings()) {
      fullPolicies.add(rule.settings().get(AddressSettings.ADDRESS_FULL_POLICY));
      addressRules.add(rule.match(), rule);
    }
    Map<Permission, Set<String>> everything = new EnumMap<>(Permission.class);
    for (Permission permission : Permission.values())
      everything.put(permission, Set.of(User.ADMIN_ROLE));
    securityByMatch.put(wildcards().any(), new SecurityRule(wildcards().any(), everything));
    for (SecurityRule rule : config.securitySettings()) {
      boolean namesQueue = QualifiedName.parse(rule.match()).queue() != null;
      (namesQueue ? securityByQueue : securityByMatch).merge(rule.match(), rule, Rules::united);
    }
    securityByMatch.forEach(securityRules::add);
  }

  public BrokerConfig config() {
    return config;
  }

  public boolean storesDuplicateIds() {
    return storesDuplicateIds;
  }

  public Wildcards wildcards() {
    return config.wildcards();
  }

  public Limits limits() {
    return config.limits();
  }

  public <T> T get(Setting<T> topLevel) {
    return config.settings().get(topLevel);
  }

  /**
   * Refuses a message past the size limit.
   *
   * @throws BrokerException MESSAGE_TOO_LARGE
   */
  public void checkMessageSize(long bytes) {
    Limit limit = limits().messageSize();
    if (limit.isPassedBy(bytes))
      throw new BrokerException(BrokerException.Reason.MESSAGE_TOO_LARGE, limit.refusal());
  }

  /** Whether any rule has this policy. */
  public boolean uses(FullPolicy policy) {
    return fullPolicies.contains(policy);
  }

  /** Whether any rule holds messages back, refuses or drops them at a limit. */
  public boolean enforcesLimits() {
    return uses(FullPolicy.BLOCK) || uses(FullPolicy.FAIL) || uses(FullPolicy.DROP);
  }

  public AddressPolicy policyOf(String address) {
    if (address.equals(Cluster.ADDRESS)) return new AddressPolicy(LINK_SETTINGS, config.settings());
    if (address.equals(Broker.SCHEDULES))
      return new AddressPolicy(Settings.NONE, config.settings());
    return policies.computeIfAbsent(
        addressRulesOf(address),
        rules -> new AddressPolicy(merged(rules.stream()), config.settings()));
  }

  /** Those that match, with the closest last, which overrides the others. */
  public List<Rule> addressRulesOf(String address) {
    return addressRules.matching(address).stream()
        .sorted(Comparator.comparing(Rule::match, wildcards().closestLast()))
        .toList();
  }

  /** All that are in force, with the one that the broker adds for administrators. */
  public List<SecurityRule> securityRules() {
    return Stream.concat(securityByMatch.values().stream(), securityByQueue.values().stream())
        .toList();
  }

  /** The closest match alone. */
  public SecurityRule securityOf(String address) {
    if (address.equals(Cluster.ADDRESS) || address.equals(Broker.SCHEDULES))
      return new SecurityRule(address, Map.of());
    return Collections.max(
        securityRules.matching(address),
        Comparator.comparing(SecurityRule::match, wildcards().closestLast()));
  }

  /** The rule for this very queue, if there is one. */
  public @Nullable SecurityRule securityOfQueue(String address, String queue) {
    return securityByQueue.isEmpty() ? null : securityByQueue.get(address + "::" + queue);
  }

  /** The rules that are closer than the pattern's own for some address that it matches. */
  public List<SecurityRule> securityWithin(String pattern) {
    String own = securityOf(pattern).match();
    return securityByMatch.values().stream()
        .filter(
            rule ->
                wildcards().closestLast().compare(rule.match(), own) > 0
                    && wildcards().overlap(rule.match(), pattern))
        .toList();
  }

  /** A {@link UserLimits} setting; -1 is no limit. */
  public int limitOf(String user, Setting<Integer> limit) {
    return merged(config.userLimits().stream().filter(rule -> rule.match().equals(user)))
        .get(limit);
  }

  public static boolean grants(SecurityRule rule, User user, Permission permission) {
    Set<String> roles = rule.roles().get(permission);
    return roles != null && !Collections.disjoint(roles, user.roles());
  }

  private static Settings merged(Stream<Rule> rules) {
    return rules.map(Rule::settings).reduce(Settings.NONE, Settings::overriddenBy);
  }

  private static SecurityRule united(SecurityRule first, SecurityRule second) {
    Map<Permission, Set<String>> roles = new EnumMap<>(Permission.class);
    for (SecurityRule rule : List.of(first, second)) {
      for (var granted : rule.roles().entrySet())
        roles.computeIfAbsent(granted.getKey(), key -> new HashSet<>()).addAll(granted.getValue());
    }
    return new SecurityRule(first.match(), roles);
  }
}
