package io.letomq.cli.internal.artemis;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.internal.queue.QueuePolicy;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.deployers.impl.FileConfigurationParser;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.impl.QueueConfigurationUtils;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.core.settings.impl.HierarchicalObjectRepository;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Artemis's own parser and matching say what seeded rules mean, and Leto must agree. */
class AgainstArtemisTest {
  private static final int SEEDS = 60;
  private static final List<String> WORDS = List.of("a", "eu", "payroll");
  private static final List<String> QUEUES = List.of("audit", "shop");
  private static final List<String> ROLES = List.of("ops", "clerks", "admin", "ldap");
  private static final List<Permission> PERMISSIONS =
      List.of(
          Permission.SEND,
          Permission.CONSUME,
          Permission.BROWSE,
          Permission.CREATE_ADDRESS,
          Permission.CREATE_DURABLE_QUEUE);
  private static final List<String> NAMES = names("payrolls");
  private static final List<String> NAMES_WITH_EMPTY_WORDS =
      names("payrolls", "").stream().filter(name -> !name.isEmpty()).toList();

  private interface Comparison {
    void compare(Configuration artemis, Rules leto, String what);
  }

  @TempDir Path folder;
  private final Random random = new Random(0);

  @Test
  void everyRoleMayDoWhatItCouldAndNoMore() throws Exception {
    compare(
        () ->
            "<security-settings><role-mapping from='ldap' to='clerks'/>"
                + some(7, this::securitySetting)
                + "</security-settings>",
        AgainstArtemisTest::comparePermissions);
  }

  @Test
  void everyAddressAndQueueKeepsItsSettings() throws Exception {
    compare(
        () ->
            "<address-settings>"
                + some(7, this::addressSetting)
                + "</address-settings><addresses><address name='a.eu'><anycast><queue name='plain'/>"
                + "<queue name='own' ring-size='3' max-consumers='9'/></anycast></address></addresses>",
        AgainstArtemisTest::compareSettings);
  }

  private void compare(Supplier<String> cores, Comparison comparison) throws Exception {
    ArtemisInstance instance = new ArtemisInstance(folder);
    int compared = 0;
    int withNewEntries = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      random.setSeed(seed);
      // With another journal type, the parser looks for a native library.
      String core = "<journal-type>NIO</journal-type>" + cores.get();
      Conversion conversion;
      try {
        conversion = instance.convert(core, Map.of());
      } catch (CommandException stopped) {
        assertThat(stopped).as(core).hasMessageContaining("chance decides");
        continue;
      }
      try (InputStream xml = Files.newInputStream(instance.writeCore(core))) {
        comparison.compare(
            new FileConfigurationParser().parseMainConfig(xml),
            new Rules(instance.read(conversion).broker()),
            "seed " + seed + ": " + core);
      }
      compared++;
      if (conversion.report().contains("is new")) withNewEntries++;
    }
    assertThat(compared).isGreaterThan(SEEDS / 2);
    assertThat(withNewEntries).as("sets that the two brokers rank differently").isPositive();
  }

  private static void comparePermissions(Configuration artemis, Rules leto, String what) {
    var repository = new HierarchicalObjectRepository<Set<Role>>();
    repository.setDefault(Set.of());
    artemis.getSecurityRoles().forEach(repository::addMatch);
    for (String name : NAMES_WITH_EMPTY_WORDS) {
      assertSameRights(repository.getMatch(name), leto.securityOf(name), name, what);
      for (String queue : QUEUES) {
        String qualified = name + "::" + queue;
        BrokerConfig.SecurityRule own = leto.securityOfQueue(name, queue);
        assertThat(own != null).as(what).isEqualTo(repository.containsExactMatch(qualified));
        if (own != null) assertSameRights(repository.getMatch(qualified), own, qualified, what);
      }
    }
  }

  private static void assertSameRights(
      Set<Role> artemis, BrokerConfig.SecurityRule leto, String name, String what) {
    for (Permission permission : PERMISSIONS) {
      CheckType check = CheckType.valueOf(permission.name());
      assertThat(
              ROLES.stream()
                  .filter(
                      role ->
                          Rules.grants(
                              leto, new User("u", Set.of(Logins.roleInLeto(role))), permission))
                  .collect(Collectors.toSet()))
          .as("%s on %s, %s", permission, name, what)
          .isEqualTo(
              artemis.stream()
                  .filter(check::hasRole)
                  .map(Role::getName)
                  .collect(Collectors.toSet()));
    }
  }

  private static void compareSettings(Configuration artemis, Rules leto, String what) {
    var repository = new HierarchicalObjectRepository<AddressSettings>();
    repository.setDefault(new AddressSettings());
    artemis.getAddressSettings().forEach(repository::addMatch);
    for (String name : NAMES) {
      AddressSettings expected = repository.getMatch(name);
      Settings actual = leto.policyOf(name).settings();
      int attempts = expected.getMaxDeliveryAttempts();
      assertThat(
              Stream.of(
                      io.letomq.core.settings.AddressSettings.MAX_DELIVERY_ATTEMPTS,
                      io.letomq.core.settings.AddressSettings.MAX_SIZE_BYTES,
                      io.letomq.core.settings.AddressSettings.ADDRESS_FULL_POLICY,
                      io.letomq.core.settings.AddressSettings.AUTO_DELETE_QUEUES,
                      io.letomq.core.settings.AddressSettings.DEFAULT_LAST_VALUE_QUEUE)
                  .map(setting -> String.valueOf(actual.get(setting)))
                  .toList())
          .as("%s, %s", name, what)
          .isEqualTo(
              Stream.of(
                      attempts > 0 ? attempts : -1,
                      expected.getMaxSizeBytes(),
                      expected.getAddressFullMessagePolicy(),
                      expected.isAutoDeleteQueues(),
                      expected.isDefaultLastValueQueue())
                  .map(Objects::toString)
                  .toList());
    }
    List<QueueConfiguration> queues = artemis.getAddressConfigurations().get(0).getQueueConfigs();
    for (int i = 0; i < queues.size(); i++) {
      QueueConfiguration expected = queues.get(i);
      QueueConfigurationUtils.applyDynamicDefaults(expected, repository.getMatch("a.eu"));
      QueuePolicy policy =
          leto.policyOf("a.eu")
              .queuePolicy(leto.config().addresses().get(0).queues().get(i).settings());
      Settings actual = policy.settings();
      assertThat(
              List.<Object>of(
                  actual.get(QueueSettings.RING_SIZE).longValue(),
                  actual.get(QueueSettings.PURGE_ON_NO_CONSUMERS),
                  actual.get(QueueSettings.MAX_CONSUMERS)))
          .as("%s, %s", expected.getName(), what)
          .containsExactly(
              expected.getRingSize(), expected.isPurgeOnNoConsumers(), expected.getMaxConsumers());
    }
  }

  private String securitySetting() {
    String match = match() + (random.nextInt(6) == 0 ? "::" + pick(QUEUES) : "");
    // Artemis does not start with anything behind a #.
    return "<security-setting match='%s'>%s</security-setting>"
        .formatted(
            match.replace("#::", "a::"),
            some(
                4,
                () ->
                    "<permission type='%s' roles='%s'/>"
                        .formatted(
                            pick(PERMISSIONS).key(),
                            pick(ROLES) + pick(List.of("", ",clerks", ", clerks")))));
  }

  private String addressSetting() {
    return "<address-setting match='%s'>%s</address-setting>"
        .formatted(
            match(),
            maybe("max-delivery-attempts", "0", "-1", "-5", "1", "3")
                + maybe("max-size-bytes", "-1", "0", "10K", "2Mb", "1 GiB")
                + maybe("address-full-policy", "DROP", "BLOCK")
                + maybe("auto-delete-queues", "true", "false")
                + maybe(
                    pick(List.of("last-value-queue", "default-last-value-queue")), "true", "false")
                + maybe("default-ring-size", "5")
                + maybe("default-purge-on-no-consumers", "true")
                + maybe("default-max-consumers", "1", "2"));
  }

  private String match() {
    if (random.nextInt(8) == 0) return "#";
    return Stream.generate(() -> random.nextInt(3) == 0 ? "*" : pick(WORDS))
            .limit(1 + random.nextInt(3))
            .collect(Collectors.joining("."))
        + pick(List.of("", "", ".#", ".#", "#"));
  }

  private String maybe(String element, String... values) {
    return random.nextInt(3) == 0
        ? "<%1$s>%2$s</%1$s>".formatted(element, pick(List.of(values)))
        : "";
  }

  private String some(int most, Supplier<String> part) {
    return Stream.generate(part).limit(1 + random.nextInt(most)).collect(Collectors.joining());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Every name of up to four words, also with words that no rule has. */
  private static List<String> names(String... otherWords) {
    List<String> words = Stream.concat(WORDS.stream(), Stream.of(otherWords)).toList();
    List<String> names = new ArrayList<>(words);
    for (int i = 0; names.get(i).split("\\.", -1).length < 4; i++)
      for (String word : words) names.add(names.get(i) + "." + word);
    return names;
  }
}
