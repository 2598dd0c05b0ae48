package io.letomq.cli.internal.artemis;

import io.letomq.core.security.Permission;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Wildcards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Artemis's security settings, and who may do what by them. */
final class SecurityRules {
  private static final String LIST = "security-settings";

  /** A rule has this one key, since the preferred match counts alone. */
  private static final String ALL = "permissions";

  private static final List<Permission> READING = List.of(Permission.CONSUME, Permission.BROWSE);
  private static final Map<String, String> OLD_NAMES =
      Map.of(
          "createTempQueue", "createNonDurableQueue", "deleteTempQueue", "deleteNonDurableQueue");

  private final Wildcards wildcards;

  private final boolean checksEachOperation;
  private final Map<String, List<String>> mappedRoles = new HashMap<>();
  private final RuleSet<Grants> ofAddresses;
  private final Map<String, Grants> ofQueues = new LinkedHashMap<>();

  SecurityRules(XmlElement core, Wildcards wildcards, Report report) {
    this.wildcards = wildcards;

    ofAddresses = new RuleSet<>("security-setting", Map.of(ALL, Grants.NONE), wildcards, report);
    checksEachOperation = core.takeFlag("management-message-rbac", false);
    for (XmlElement plugin : core.entries(LIST, "security-setting-plugin"))
      plugin.block("Leto cannot ask it for its rules. Write them as security settings instead.");
    for (XmlElement mapping : core.entries(LIST, "role-mapping")) {
      String from = mapping.require("from").strip();
      for (String to : Quantities.names(mapping.require("to")))
        mappedRoles.computeIfAbsent(to, absent -> new ArrayList<>()).add(from);
    }
    XmlElement.convertEach(core.lastOfEach(LIST, "security-setting", "match"), "", this::read);
  }

  Grants ofAddress(String address) {
    return grantsOf(WordPattern.of(address, wildcards));
  }

  boolean hasOwnRule(String address) {
    return ofAddresses.patterns().contains(WordPattern.of(address, wildcards));
  }

  /** The same, but only those may read who may read every address and queue of the applications. */
  Grants forReadersOfEverything(Grants grants) {
    List<Grants> everywhere =
        Stream.concat(
                ofAddresses.patterns().stream()
                    .filter(pattern -> !pattern.text().startsWith("activemq."))
                    .map(this::grantsOf),
                ofQueues.values().stream())
            .toList();
    Grants narrowed = grants;
    for (Permission permission : READING)
      narrowed =
          narrowed.with(
              permission,
              grants.holders(permission).stream()
                  .filter(role -> everywhere.stream().allMatch(rule -> letsRead(rule, role)))
                  .toList());
    return narrowed;
  }

  /** Artemis also lets those read a queue whom a setting for address.queue lets. */
  void addOldFormOfQueueRule(String queue, String address) {
    String oldForm = address + "." + queue;
    if (wildcards.hasSign(oldForm) || !hasOwnRule(oldForm)) return;
    String match = address + "::" + queue;
    Grants before = ofQueues.getOrDefault(match, ofAddress(address));
    Grants after = before;
    for (Permission permission : READING)
      after = after.plus(permission, ofAddress(oldForm).holders(permission));
    if (!after.equals(before)) ofQueues.put(match, after);
  }

  /** By their matches in broker.yaml. */
  Map<String, Grants> inLetosTerms() {
    Map<String, Grants> entries = new LinkedHashMap<>();
    ofAddresses
        .inLetosTerms()
        .forEach((match, values) -> entries.put(match, values.getOrDefault(ALL, Grants.NONE)));
    entries.putAll(ofQueues);
    return entries;
  }

  private Grants grantsOf(WordPattern pattern) {
    return ofAddresses.valuesOf(pattern).getOrDefault(ALL, Grants.NONE);
  }

  private static boolean letsRead(Grants rule, String role) {
    return READING.stream().anyMatch(permission -> rule.holders(permission).contains(role));
  }

  private void read(String match, XmlElement rule) {
    if (!match.contains("::"))
      ofAddresses.add(ArtemisMatch.of(match, wildcards), Map.of(ALL, grants(rule)));
    else if (!wildcards.hasSign(match)) ofQueues.put(match, grants(rule));
    else rule.omitAsIdle();
  }

  private Grants grants(XmlElement rule) {
    Grants grants = Grants.NONE;
    for (XmlElement element : rule.children("permission")) {
      Permission permission = permission(element.require("type"));
      if (permission == null) element.omit("Leto has no such permission.");
      // In Artemis, view and edit govern single management operations, and by default nothing.
      else if (permission == Permission.VIEW
          || permission == Permission.EDIT
          || (permission == Permission.MANAGE && checksEachOperation))
        element.omit(
            "In Leto it opens every queue to an operator. Grant it by hand if you mean that.");
      else grants = grants.plus(permission, roles(element.take("roles").orElse("")));
    }
    return grants;
  }

  private static @Nullable Permission permission(String type) {
    for (Permission known : Permission.values())
      if (known.key().equals(OLD_NAMES.getOrDefault(type, type))) return known;
    return null;
  }

  private List<String> roles(String commaSeparated) {
    List<String> roles = new ArrayList<>();
    for (String role : commaSeparated.split(",", -1)) {
      roles.add(role.strip());
      // Artemis looks for a role's mappings before it takes the spaces off.
      roles.addAll(mappedRoles.getOrDefault(role, List.of()));
    }
    return roles.stream().filter(role -> !role.isEmpty()).map(Logins::roleInLeto).toList();
  }
}
