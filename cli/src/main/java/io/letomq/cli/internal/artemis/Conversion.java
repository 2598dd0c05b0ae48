package io.letomq.cli.internal.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.YamlWriter;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.users.Account;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.Wildcards;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An Artemis instance in Leto's terms.
 *
 * @param report every setting that was not carried over, with the reason
 */
public record Conversion(String brokerYaml, List<Account> accounts, String report) {
  public static final String REPORT_FILE = "etc/from-artemis.txt";

  private static final String WILDCARDS = "wildcard-addresses";
  private static final Pattern WEB_ADDRESS =
      Pattern.compile("(https?)://(\\[[^]]+]|[^:/]+):(\\d{1,5})/?");
  private static final Pattern RULE_PROPERTY =
      Pattern.compile(
          "(?i)security(Roles|Enabled|RoleNameMappings|SettingPlugins)|address(es)?(Settings|Configurations)|queueConfig"
              + "|divertConfigurations|wildcard|resourceLimit|acceptorConfigurations|persistenceEnabled"
              + "|management(Notification)?Address|managementMessageRbac|(uuid|temporaryQueue)Namespace|literalMatch");
  private static final List<String> OTHER_FILES =
      List.of(
          "artemis.profile",
          "log4j2.properties",
          "logging.properties",
          "management.xml",
          "jolokia-access.xml");

  /**
   * What the command line adds.
   *
   * @param store keys under {@code store}, which win over Artemis's
   */
  public record Options(
      int portOffset,
      Map<String, String> store,
      boolean sharedStore,
      Map<String, String> environment) {}

  /** Only reads the instance. The result is a valid configuration. */
  public static Conversion of(Path instance, Options options) throws IOException {
    Report report = new Report();
    ArtemisFolder folder = new ArtemisFolder(instance, options.environment(), report);
    XmlElement document = folder.xml("broker.xml");
    XmlElement core =
        document.children("core").stream()
            .findFirst()
            .orElseThrow(
                () ->
                    CommandException.usage(
                        folder.etc("broker.xml")
                            + " has no <core>. Name the instance of an Artemis 2."));
    Optional<XmlElement> bootstrap =
        Files.exists(folder.etc("bootstrap.xml"))
            ? Optional.of(folder.xml("bootstrap.xml"))
            : Optional.empty();
    bootstrap.ifPresent(Conversion::requireUsualConfiguration);
    Logins logins = new Logins(folder, bootstrap, report);

    Keys root = new Keys(Configuration.schema(), report).carry(core);
    Wildcards wildcards = wildcards(core, root, report);
    boolean lostPrefixes = HornetQNames.strip(document, core, wildcards, report);
    MaskedPasswords passwords = new MaskedPasswords(core);
    var acceptors = new AcceptorConverter(folder, passwords, logins, options.portOffset(), report);
    acceptors.convert(core, root);
    if (lostPrefixes) root.list("acceptors").values().forEach(HornetQNames::accept);
    root.child("http").put("bind", httpAddress(bootstrap, options.portOffset(), report));
    new StoreConverter(passwords, report).convert(core, root, options.store());
    if (options.sharedStore()) root.child("ha").put("policy", "shared-store");
    FixedSettings.check(core, report);
    var settings = new AddressSettingsConverter(core, root, wildcards, report);
    settings.convert();
    var addresses = new AddressConverter(root, settings, report);
    addresses.convert(core, document.children("jms"));
    new DivertConverter(root, addresses.addressesByQueue(), report).convert(core);
    var connectors = new Connectors(core, acceptors, report);
    new BridgeConverter(
            core, connectors, acceptors, addresses.addressesByQueue(), wildcards, report)
        .convert(root);
    Optional<Account> member =
        new ClusterConverter(core, connectors, acceptors, report).convert(root);
    connectors.reportUnused();
    var security = new SecurityConverter(core, root, logins, wildcards, report);
    security.convert(settings, addresses.addressesByQueue());

    document.reportRest(report);
    bootstrap.ifPresent(element -> element.reportRest(report));
    reportOtherFiles(folder, report);
    report.requireNoObstacle();
    String yaml =
        "# Converted from Artemis. "
            + REPORT_FILE
            + " lists what was not carried over.\n"
            + YamlWriter.write(root.toYaml());
    Configuration.read("the converted configuration", yaml.getBytes(UTF_8), instance, Map.of());
    Map<String, Account> accounts = new LinkedHashMap<>();
    Stream.concat(security.accounts().stream(), member.stream())
        .forEach(account -> accounts.put(account.name(), account));
    return new Conversion(yaml, List.copyOf(accounts.values()), report.text());
  }

  private static Wildcards wildcards(XmlElement core, Keys root, Report report) {
    Map<String, String> signs = new LinkedHashMap<>();
    for (XmlElement section : core.children(WILDCARDS))
      for (Setting<?> sign : Catalogue.of(Wildcards.class))
        section.take(sign.name()).ifPresent(text -> signs.put(sign.name(), text));
    try {
      Wildcards wildcards = Wildcards.of(Settings.of(signs));
      if (!wildcards.equals(Wildcards.DEFAULT)) signs.forEach(root.child(WILDCARDS)::put);
      return wildcards;
    } catch (IllegalArgumentException refusal) {
      report.obstacle(
          core.path() + " " + WILDCARDS,
          "Leto refuses them: " + refusal.getMessage() + ". Rewrite the matches with others.");
      return Wildcards.DEFAULT;
    }
  }

  private static void requireUsualConfiguration(XmlElement bootstrap) {
    for (XmlElement server : bootstrap.children("server")) {
      String file = server.take("configuration").orElse("broker.xml");
      if (!file.endsWith("broker.xml")) {
        throw CommandException.usage(
            "bootstrap.xml starts Artemis with "
                + file
                + ". Copy the instance, and make that its etc/broker.xml.");
      }
    }
  }

  private static String httpAddress(Optional<XmlElement> bootstrap, int portOffset, Report report) {
    List<XmlElement> webs = bootstrap.map(element -> element.children("web")).orElse(List.of());
    for (XmlElement web : webs) {
      String uri =
          web.take("bind")
              .or(
                  () ->
                      web.children("binding").stream()
                          .findFirst()
                          .flatMap(binding -> binding.take("uri")))
              .orElse("");
      web.omitAsTuning(report);
      Matcher address = WEB_ADDRESS.matcher(uri);
      if (!address.matches()) continue;
      boolean secure = address.group(1).equals("https");
      if (secure)
        report.note("Artemis's console had HTTPS, so Leto's plain HTTP listens on loopback only.");
      return (secure ? "127.0.0.1" : address.group(2))
          + ":"
          + (Integer.parseInt(address.group(3)) + portOffset);
    }
    report.note(
        "Artemis had no console, so Leto's HTTP, which its commands need, takes any free port on loopback.");
    return "127.0.0.1:0";
  }

  private static void reportOtherFiles(ArtemisFolder folder, Report report) throws IOException {
    for (String key : folder.properties("broker.properties").keySet()) {
      if (RULE_PROPERTY.matcher(key).lookingAt())
        report.obstacle(
            "broker.properties " + key,
            "It overrules broker.xml, and broker properties are not converted. Move it into broker.xml.");
      else
        report.omitted(
            "broker.properties " + key,
            "Broker properties are not converted. Write the setting into broker.yaml.");
    }
    if (folder.text("jolokia-access.xml").orElse("").contains("<remote>"))
      report.omitted(
          "jolokia-access.xml remote",
          "Leto's HTTP port takes logins from any host that reaches it. Narrow http.bind, or use a firewall.");
    OTHER_FILES.stream().filter(name -> Files.exists(folder.etc(name))).forEach(report::tuning);
  }
}
