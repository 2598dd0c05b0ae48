package io.letomq.core.internal.rules;

import io.letomq.core.message.QualifiedName;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.InvalidConfigException;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Wildcards;
import java.util.HashSet;
import java.util.Set;

/** Refuses a match that would not apply to what its author means, and so leave that unguarded. */
public final class MatchCheck {

  /** The words of the addresses that the configuration names, such as the C# of lang.C#. */
  private final Set<String> knownWords = new HashSet<>();

  private final Set<String> configured = new HashSet<>();

  private final Wildcards wildcards;

  private MatchCheck(BrokerConfig config) {
    wildcards = config.wildcards();
    config.addresses().forEach(address -> configured.add(address.name()));
    configured.forEach(this::know);
    for (BrokerConfig.Divert divert : config.diverts())
      know(QualifiedName.parse(divert.forwardingAddress()).address());
    for (BrokerConfig.Rule rule : config.addressSettings()) {
      know(rule.settings().get(AddressSettings.DEAD_LETTER_ADDRESS));
      know(rule.settings().get(AddressSettings.EXPIRY_ADDRESS));
    }
  }

  /**
   * Checks every match, and the address of every divert.
   *
   * @throws InvalidConfigException with the cause and the remedy
   */
  public static void validate(BrokerConfig config) {
    MatchCheck check = new MatchCheck(config);
    config.securitySettings().forEach(check::checkSecurity);
    config.addressSettings().forEach(rule -> check.checkAddresses(rule, rule.match()));
    for (BrokerConfig.Interception entry : config.interceptors())
      if (!entry.match().isEmpty()) check.checkAddresses(entry, entry.match());
    for (BrokerConfig.Divert divert : config.diverts()) {
      check.checkAddresses(divert, divert.address());
      check.refuseList(divert, divert.forwardingAddress());
    }
    for (BrokerConfig.Rule rule : config.userLimits()) {
      if (config.wildcards().isPattern(rule.match()))
        throw refusal(
            rule, rule.match(), "a limit takes no wildcard. Write an entry for each user's name");
    }
  }

  private void know(String address) {
    knownWords.addAll(wildcards.words(address));
  }

  private void checkSecurity(BrokerConfig.SecurityRule rule) {
    QualifiedName name = QualifiedName.parse(rule.match());
    String queue = name.queue();
    if (queue != null
        && (name.address().isEmpty() || queue.isEmpty() || wildcards.hasSign(rule.match())))
      throw refusal(
          rule,
          rule.match(),
          "address::queue takes two whole names and no wildcard. Write an entry for each queue, or match the address alone");
    checkAddresses(rule, name.address());
  }

  private void checkAddresses(Record entry, String match) {
    QualifiedName name = QualifiedName.parse(match);
    if (name.queue() != null)
      throw refusal(
          entry,
          match,
          "only a security setting can name a queue. Write '%s' for the whole address"
              .formatted(name.address()));
    refuseList(entry, match);
    for (String word : wildcards.words(match)) {
      // With other signs configured, the usual ones are most likely an oversight.
      if (!wildcards.isWild(word)
          && (wildcards.hasSign(word) || Wildcards.DEFAULT.hasSign(word))
          && !knownWords.contains(word))
        throw refusal(
            entry,
            match,
            "%s and %s are wildcards only as whole words, as in '%s'. Write it so, or, if an address really has '%s' in its name, list that under addresses"
                .formatted(
                    wildcards.one(),
                    wildcards.any(),
                    "orders" + wildcards.delimiter() + wildcards.any(),
                    word));
    }
  }

  /** A name may have a comma, so it counts as a list only if a part is a configured address. */
  private void refuseList(Record entry, String name) {
    if (!configured.contains(name)
        && name.contains(",")
        && Quantities.names(name).stream().anyMatch(configured::contains))
      throw refusal(entry, name, "it is read as one name, not as a list. Write an entry for each");
  }

  private static InvalidConfigException refusal(Record entry, String match, String why) {
    return new InvalidConfigException(entry, "'%s' would never apply: %s.".formatted(match, why));
  }
}
