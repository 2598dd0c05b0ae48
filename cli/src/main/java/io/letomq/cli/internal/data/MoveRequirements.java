package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cluster.discovery.RegisterDiscovery;
import io.letomq.core.management.QueueView;
import io.letomq.core.node.Node;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.HaSettings;
import io.letomq.jdbc.JdbcStoreProvider;
import io.letomq.jdbc.MemberTable;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.copy.CopyException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** What a running broker uses of its store, and so needs of the next one. */
final class MoveRequirements {
  private MoveRequirements() {}

  /**
   * @throws CopyException if the target lacks something
   */
  static void check(Configuration running, Configuration target, Node node) {
    List<QueueView> queues =
        node.engine().map(engine -> engine.management().queues().join()).orElse(List.of());
    check(running, target, node.currentConfig(), queues);
  }

  static void check(
      Configuration running, Configuration target, BrokerConfig broker, List<QueueView> queues) {
    if (hasStandbys(running) && !isServer(target)) {
      throw refusal(
          "no standby can share it, and ha.policy is shared-store",
          "Move to a database server, or first stop the standbys and restart this broker without ha.policy");
    }
    for (QueueView queue : queues) {
      if (QueueSettings.hasSqlConsumers(Settings.of(queue.settings())))
        requireKept(
            JdbcStoreProvider::offersReceive,
            running,
            target,
            "it has no leto.receive, and the queue '%s' has consumers: sql"
                .formatted(queue.name()));
    }
    for (BrokerConfig.Rule rule : broker.addressSettings()) {
      if (rule.settings().get(AddressSettings.SQL_RECEIPTS))
        requireKept(
            JdbcStoreProvider::takesSqlConsumers,
            running,
            target,
            "it has no leto.acknowledge, and the addresses '%s' have sql-receipts"
                .formatted(rule.match()));
    }
    if (meetsMembersInItsStore(running) && !urlOf(running).equals(urlOf(target))) {
      throw refusal(
          "the cluster's members meet in the database of the old store",
          "First name that database in cluster.database.url, and restart this broker");
    }
  }

  /** A standby that is down for the moment counts too. */
  static boolean hasStandbys(Configuration running) {
    return isServer(running)
        && running.ha().get(HaSettings.POLICY) == HaSettings.Policy.SHARED_STORE;
  }

  private static void requireKept(
      BiPredicate<Settings, Path> function,
      Configuration running,
      Configuration target,
      String lack) {
    Predicate<Configuration> offered =
        store -> isServer(store) && function.test(store.store(), store.folder());
    if (offered.test(running) && !offered.test(target))
      throw refusal(lack, "Move to PostgreSQL, or first remove that setting");
  }

  private static boolean meetsMembersInItsStore(Configuration running) {
    return running.cluster().stream()
        .flatMap(plan -> plan.discoveries().stream())
        .anyMatch(
            discovery ->
                discovery instanceof RegisterDiscovery register
                    && register.settings().get(MemberTable.URL).isBlank());
  }

  private static boolean isServer(Configuration configuration) {
    return JdbcStoreProvider.isServerUrl(urlOf(configuration));
  }

  private static String urlOf(Configuration configuration) {
    return configuration.store().get(JdbcSettings.URL).strip();
  }

  private static CopyException refusal(String lack, String remedy) {
    return new CopyException(
        "The broker cannot move to that store: %s. Nothing was changed. %s."
            .formatted(lack, remedy));
  }
}
