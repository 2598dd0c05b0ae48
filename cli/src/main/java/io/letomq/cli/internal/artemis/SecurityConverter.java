package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.users.Account;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Wildcards;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Converts who may do what. Nobody who could log in to Artemis gains a permission. */
final class SecurityConverter {
  private static final String LIMITS = "resource-limit-settings";

  private final XmlElement core;
  private final Keys root;
  private final Logins logins;
  private final Wildcards wildcards;
  private final Report report;
  private final boolean enabled;

  SecurityConverter(XmlElement core, Keys root, Logins logins, Wildcards wildcards, Report report) {
    this.wildcards = wildcards;
    this.core = core;
    this.root = root;
    this.logins = logins;
    this.report = report;
    enabled = core.takeFlag("security-enabled", true);
  }

  /** Where Artemis checked nothing, everyone is an admin. */
  List<Account> accounts() {
    return enabled
        ? logins.accounts()
        : logins.accounts().stream()
            .map(user -> new Account(user.name(), user.password(), List.of(User.ADMIN_ROLE)))
            .toList();
  }

  /** After the addresses and their settings. */
  void convert(AddressSettingsConverter settings, Map<String, String> addressesByQueue) {
    if (!enabled) {
      letGuestsIn(User.ADMIN_ROLE).put("ignore-logins", "true");
      report.note("As before, every client may do everything, with any login or none.");
      Stream.of("security-settings", LIMITS)
          .flatMap(list -> core.children(list).stream())
          .forEach(
              list -> list.omit(report, "Artemis ignored them, since security-enabled is false."));
      return;
    }
    logins.directory().ifPresent(directory -> directory.write(root.child("security"), report));
    if (logins.guestRole().isPresent()) {
      letGuestsIn(logins.guestRole().orElseThrow());
      report.note(
          "Clients without a login are let in, as before. One that sends a user's name must now send the right password.");
    }
    SecurityRules rules = new SecurityRules(core, wildcards, report);
    addressesByQueue.forEach(rules::addOldFormOfQueueRule);
    rules.inLetosTerms().forEach(this::write);
    for (Setting<String> target :
        List.of(AddressSettings.DEAD_LETTER_ADDRESS, AddressSettings.EXPIRY_ADDRESS))
      guardKeptMessages(target, rules, settings);
    report.note(
        "The role admin may do everything, because Leto's commands need it. Artemis's role of that name, if any, is now %s."
            .formatted(Logins.roleInLeto(User.ADMIN_ROLE)));
    convertLimits();
  }

  private Keys letGuestsIn(String role) {
    return root.child("security").put("allow-anonymous", "true").put("anonymous-role", role);
  }

  private void write(String match, Grants grants) {
    Keys permissions = root.entry("security-settings", "match", match).child("permissions");
    for (Permission permission : Permission.values())
      permissions.putNames(
          permission.key(), grants.plus(permission, List.of(User.ADMIN_ROLE)).holders(permission));
  }

  /** What Artemis dropped and Leto keeps must not reach a role that could not have read it. */
  private void guardKeptMessages(
      Setting<String> target, SecurityRules rules, AddressSettingsConverter settings) {
    Keys everywhere = root.entry("address-settings", "match", wildcards.any());
    String address = target.defaultText();
    Grants usual = rules.ofAddress(address);
    if (everywhere.has(target.name()) || rules.forReadersOfEverything(usual).equals(usual)) return;
    if (rules.hasOwnRule(address)
        || root.list("addresses").containsKey(address)
        || settings.valuesOf("dead-letter-address").contains(address)
        || settings.valuesOf("expiry-address").contains(address)) {
      address += ".unassigned";
      everywhere.put(target.name(), address);
    }
    write(address, rules.forReadersOfEverything(rules.ofAddress(address)));
    report.note(
        "Messages that had no %s are kept in %s, for the roles that may read every address."
            .formatted(target.name(), address));
  }

  private void convertLimits() {
    Map<String, XmlElement> lasts = new LinkedHashMap<>();
    for (XmlElement limit : core.entries(LIMITS, "resource-limit-setting")) {
      XmlElement earlier = lasts.put(limit.require("match"), limit);
      if (earlier != null) earlier.omitAsIdle(report);
    }
    lasts.forEach(this::convertLimit);
  }

  private void convertLimit(String user, XmlElement limit) {
    if (WordPattern.of(user, wildcards).isWild()) {
      limit.omitAsIdle(report);
      return;
    }
    try {
      Map<String, String> values = root.read(LIMITS, limit);
      limit.take("max-sessions").ifPresent(most -> values.put("max-connections", most));
      values.forEach(root.entry(LIMITS, "match", user)::put);
      if (logins.isGuest(user)) values.forEach(root.entry(LIMITS, "match", User.ANONYMOUS)::put);
    } catch (IllegalArgumentException refusal) {
      limit.block(report, String.valueOf(refusal.getMessage()));
    }
  }
}
