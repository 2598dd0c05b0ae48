package io.letomq.cli.artemis;

import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Converts who may do what. Nobody who could log in to Artemis gains a permission. */
final class SecurityConverter {
  private static final Map<String, String> OLD_NAMES =
      Map.of(
          "createTempQueue", "createNonDurableQueue", "deleteTempQueue", "deleteNonDurableQueue");

  /** In Artemis they govern single management beans, and by default nothing. */
  private static final Set<String> OF_JMX = Set.of(Permission.VIEW.key(), Permission.EDIT.key());

  private final Logins logins;
  private final Report report;

  SecurityConverter(Logins logins, Report report) {
    this.logins = logins;
    this.report = report;
  }

  void convert(XmlElement core, Keys root) {
    boolean enabled = core.takeFlag("security-enabled", true);
    if (!enabled || logins.guestRole().isPresent()) {
      root.child("security")
          .put("allow-anonymous", "true")
          .put("anonymous-role", enabled ? logins.guestRole().orElseThrow() : User.ADMIN_ROLE);
      report.note(
          "Clients without a login are let in, as before. One that sends a user's name must now send the right password.");
    }
    if (enabled) convertRules(core, root);
    else
      core.children("security-settings")
          .forEach(
              rules ->
                  rules.omit(report, "Artemis ignored them, since security-enabled is false."));
    for (XmlElement limit : core.entries("resource-limit-settings", "resource-limit-setting")) {
      root.entry("resource-limit-settings", "match", limit.require("match")).carry(limit);
    }
  }

  private void convertRules(XmlElement core, Keys root) {
    // Leto's own commands act as an admin, and that role is free to give only if nobody has it.
    boolean adminIsFree = !logins.anyoneHas(User.ADMIN_ROLE);
    if (adminIsFree)
      report.note(
          "The role admin, which no converted user has, may do everything, whatever it meant in Artemis. Leto's commands need it.");
    // Without this entry, Leto would let admins do everything that no other entry covers.
    else root.entry("security-settings", "match", "#");
    for (XmlElement rule : core.entries("security-settings", "security-setting")) {
      Keys permissions =
          root.entry("security-settings", "match", rule.require("match")).child("permissions");
      Map<String, Set<String>> roles = roles(rule, permissions);
      for (Permission permission : Permission.values()) {
        Set<String> holders = new LinkedHashSet<>(roles.getOrDefault(permission.key(), Set.of()));
        if (adminIsFree) holders.add(User.ADMIN_ROLE);
        if (!holders.isEmpty()) permissions.putNames(permission.key(), holders);
      }
    }
  }

  private Map<String, Set<String>> roles(XmlElement rule, Keys permissions) {
    Map<String, Set<String>> roles = new HashMap<>();
    for (XmlElement permission : rule.children("permission")) {
      String written = permission.require("type");
      String type = OLD_NAMES.getOrDefault(written, written);
      if (!permissions.accepts(type)) permission.omit(report, "Leto has no such permission.");
      else if (OF_JMX.contains(type))
        permission.omit(
            report,
            "In Leto it opens every queue to an operator. Grant it by hand if you mean that.");
      else
        roles
            .computeIfAbsent(type, absent -> new LinkedHashSet<>())
            .addAll(Logins.names(permission.take("roles").orElse("")));
    }
    // In Artemis, those who may consume may also browse unless the entry names who may.
    if (roles.getOrDefault("browse", Set.of()).isEmpty())
      roles.put("browse", roles.getOrDefault("consume", Set.of()));
    return roles;
  }
}
