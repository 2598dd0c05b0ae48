package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.users.Account;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Wildcards;
import java.util.List;
import java.util.Map;

/** Converts who may do what. Nobody who could log in to Artemis gains a permission. */
record SecurityConverter(
    XmlElement core, Keys root, Logins logins, Wildcards wildcards, Report report) {
  private static final String LIMITS = "resource-limit-settings";

  /** After the addresses and their settings. Returns the users. */
  List<Account> convert(AddressSettingsConverter settings, Map<String, String> addressesByQueue) {
    if (!core.takeFlag("security-enabled", true)) {
      Logins.letGuestsIn(root, User.ADMIN_ROLE).put("ignore-logins", "true");
      report.note("As before, every client may do everything, with any login or none.");
      for (String name : List.of("security-settings", LIMITS))
        for (XmlElement list : core.children(name))
          list.omit("Artemis ignored them, since security-enabled is false.");
      // Where Artemis checked nothing, everyone is an admin.
      return logins.accounts().stream()
          .map(user -> new Account(user.name(), user.password(), List.of(User.ADMIN_ROLE)))
          .toList();
    }
    logins.write(root);
    SecurityRules rules = new SecurityRules(core, wildcards, report);
    addressesByQueue.forEach(rules::addOldFormOfQueueRule);
    rules.inLetosTerms().forEach(this::write);
    for (Setting<String> target :
        List.of(AddressSettings.DEAD_LETTER_ADDRESS, AddressSettings.EXPIRY_ADDRESS))
      guardKeptMessages(target, rules, settings);
    report.note(
        "The role admin may do everything, because Leto's commands need it. Artemis's role of that name, if any, is now %s."
            .formatted(Logins.roleInLeto(User.ADMIN_ROLE)));
    var limits = core.lastOfEach(LIMITS, "resource-limit-setting", "match");
    XmlElement.convertEach(limits, "", this::convertLimit);
    return logins.accounts();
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

  private void convertLimit(String user, XmlElement limit) {
    if (WordPattern.of(user, wildcards).isWild()) {
      limit.omitAsIdle();
      return;
    }
    Map<String, String> values = root.read(LIMITS, limit);
    limit.take("max-sessions").ifPresent(most -> values.put("max-connections", most));
    values.forEach(root.entry(LIMITS, "match", user)::put);
    if (logins.isGuest(user)) values.forEach(root.entry(LIMITS, "match", User.ANONYMOUS)::put);
  }
}
