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
   * Only reads the instance. The result is a valid configuration.
   *
   * @param store the command line's keys under {@code store}, which win over Artemis's
   */
  public static Conversion of(
      Path instance,
      int portOffset,
      Map<String, String> store,
      boolean sharedStore,
      Map<String, String> environment)
      throws IOException {
    Report report = new Report();
    ArtemisFolder folder = new ArtemisFolder(instance, environment, report);
    XmlElement document = folder.xml("broker.xml");
    XmlElement core = document.child("core").orElse(null);
    if (core == null)
      throw CommandException.usage(
          folder.etc("broker.xml") + " has no <core>. Name the instance of an Artemis 2.");
    XmlElement bootstrap = folder.xml("bootstrap.xml");
    requireUsualConfiguration(bootstrap);
    Logins logins = new Logins(folder, bootstrap, report);

    Keys root = new Keys(Configuration.keys(), report).carry(core);
    Wildcards wildcards = wildcards(core, root, report);
    boolean lostPrefixes = HornetQNames.strip(document, core, wildcards, report);
    MaskedPasswords passwords = new MaskedPasswords(core);
    var acceptors = new AcceptorConverter(folder, passwords, logins, portOffset, report);
    acceptors.convert(core, root);
    if (lostPrefixes) root.list("acceptors").values().forEach(HornetQNames::accept);
    root.child("http").put("bind", httpAddress(bootstrap, portOffset, report));
    new StoreConverter(passwords, report).convert(core, root, store);
    if (sharedStore) root.child("ha").put("policy", "shared-store");
    FixedSettings.check(core);
    var settings = new AddressSettingsConverter(core, root, wildcards, report);
    settings.convert();
    Map<String, String> addressesByQueue =
        new AddressConverter(root, settings).convert(core, document.children("jms"));
    new DivertConverter(core, root, addressesByQueue).convert();
    var connectors = new Connectors(core, acceptors, report);
    new BridgeConverter(core, connectors, passwords, addressesByQueue, wildcards, report)
        .convert(root);
    Optional<Account> member =
        new ClusterConverter(core, connectors, acceptors, report).convert(root);
    connectors.reportUnused();
    List<Account> users =
        new SecurityConverter(core, root, logins, wildcards, report)
            .convert(settings, addressesByQueue);

    document.reportRest();
    bootstrap.reportRest();
    reportOtherFiles(folder, report);
    report.requireNoObstacle();
    String yaml =
        "# Converted from Artemis. %s lists what was not carried over.\n%s"
            .formatted(REPORT_FILE, YamlWriter.write(root.toYaml()));
    Configuration.read("the converted configuration", yaml.getBytes(UTF_8), instance, Map.of());
    Map<String, Account> accounts = new LinkedHashMap<>();
    Stream.concat(users.stream(), member.stream())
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
            "bootstrap.xml starts Artemis with %s. Copy the instance, and make that its etc/broker.xml."
                .formatted(file));
      }
    }
  }

  private static String httpAddress(XmlElement bootstrap, int portOffset, Report report) {
    for (XmlElement web : bootstrap.children("web")) {
      String uri =
          web.take("bind")
              .or(() -> web.child("binding").flatMap(first -> first.take("uri")))
              .orElse("");
      web.omitAsTuning();
      Matcher address = WEB_ADDRESS.matcher(uri);
      if (!address.matches()) continue;
      boolean secure = address.group(1).equals("https");
      if (secure)
        report.note("Artemis's console had HTTPS, so Leto's plain HTTP listens on loopback only.");
      int port = Integer.parseInt(address.group(3)) + portOffset;
      return (secure ? "127.0.0.1" : address.group(2)) + ":" + port;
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
