package io.letomq.cli.internal.artemis;

import io.letomq.core.settings.Wildcards;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Converts address settings, so that each address ends up with the values that it had. */
final class AddressSettingsConverter {
  private static final String LIST = "address-settings";

  private final XmlElement core;
  private final Keys root;
  private final Wildcards wildcards;
  private final Report report;
  private final String literalMarkers;
  private final Map<ArtemisMatch, Map<String, String>> settings = new LinkedHashMap<>();

  AddressSettingsConverter(XmlElement core, Keys root, Wildcards wildcards, Report report) {
    this.wildcards = wildcards;
    this.core = core;
    this.root = root;
    this.report = report;
    literalMarkers = core.take("literal-match-markers").orElse("");
  }

  void convert() {
    XmlElement.convertEach(core.firstOfEach(LIST, "address-setting", "match"), "", this::read);
    Map<String, String> all =
        settings.computeIfAbsent(
            ArtemisMatch.of(wildcards.any(), wildcards), absent -> new LinkedHashMap<>());
    // Artemis's defaults where Leto has others. Written out, they keep applications behaving as
    // before.
    all.putIfAbsent("default-address-routing-type", "MULTICAST");
    all.putIfAbsent("default-queue-routing-type", "MULTICAST");
    all.putIfAbsent("auto-delete-queues", "true");
    all.putIfAbsent("auto-delete-addresses", "true");
    // Artemis counts a publication once, however many queues it waits in.
    if (!valuesOf("address-full-policy").stream().allMatch("PAGE"::equalsIgnoreCase))
      all.put("max-size-per-subscription", "true");
    if (!all.containsKey("dead-letter-address") || !all.containsKey("expiry-address"))
      report.note("Where Artemis dropped dead or expired messages, Leto keeps them.");

    RuleSet<String> rules = new RuleSet<>("address-setting", Map.of(), wildcards, report);
    settings.forEach(rules::add);
    rules.patterns().forEach(pattern -> checkLifetimes(pattern, rules.valuesOf(pattern)));
    rules
        .inLetosTerms()
        .forEach((match, values) -> values.forEach(root.entry(LIST, "match", match)::put));
  }

  /** Every value that some setting has under this key. */
  Set<String> valuesOf(String key) {
    return settings.values().stream()
        .filter(values -> values.containsKey(key))
        .map(values -> values.get(key))
        .collect(Collectors.toSet());
  }

  private void read(String written, XmlElement setting) {
    Map<String, String> values = root.read(LIST, setting);
    setting
        .take("last-value-queue")
        .ifPresent(flag -> values.putIfAbsent("default-last-value-queue", flag));
    if (settings.putIfAbsent(match(written), values) != null)
      throw new IllegalArgumentException(
          "To Artemis it is a second setting for the whole of one address. Join the two.");
  }

  private ArtemisMatch match(String written) {
    boolean literal =
        literalMarkers.length() == 2
            && written.length() > 2
            && written.startsWith(literalMarkers.substring(0, 1))
            && written.endsWith(literalMarkers.substring(1));
    String address =
        AddressConverter.addressPart(
            literal ? written.substring(1, written.length() - 1) : written);
    if (literal && wildcards.hasSign(address))
      throw new IllegalArgumentException(
          "Leto cannot match a wildcard address alone. Take the markers off if the setting suits every address under it, or remove it.");
    return ArtemisMatch.of(address, wildcards);
  }

  private void checkLifetimes(WordPattern pattern, Map<String, String> values) {
    if (isSet(values, "min-expiry-delay")
        && !isSet(values, "max-expiry-delay")
        && !isSet(values, "expiry-delay")
        && !Boolean.parseBoolean(values.get("no-expiry")))
      report.obstacle(
          "broker.xml address-setting[" + pattern.text() + "] min-expiry-delay",
          "Artemis also gives this lifetime to a message that has none, and Leto does not. Add a max-expiry-delay, or use expiry-delay.");
  }

  private static boolean isSet(Map<String, String> values, String key) {
    return !values.getOrDefault(key, "-1").equals("-1");
  }
}
