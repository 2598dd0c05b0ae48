package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cluster.discovery.RegisterDiscovery;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.management.QueueView;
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
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** What a running broker uses of its store, and so needs of the next one. */
final class MoveRequirements {
  /** Nothing declares a sender in SQL, so it counts for this long after its latest message. */
  private static final Duration SENDER_MEMORY = Duration.ofMinutes(5);

  /** What can change while a broker runs, and so during a move. */
  record Usage(
      BrokerConfig broker, List<QueueView> queues, boolean hasStandby, boolean hasSqlSender) {
    static Usage of(MovingBroker moving) {
      Optional<BrokerEngine> engine = moving.node().engine();
      return new Usage(
          moving.node().currentConfig(),
          engine.map(live -> live.management().queues().join()).orElse(List.of()),
          engine.filter(live -> !live.standbys().isEmpty()).isPresent(),
          JdbcStoreProvider.hasSeenSend(moving.store().readings(), SENDER_MEMORY));
    }
  }

  private MoveRequirements() {}

  /**
   * @throws CopyException if the target lacks something
   */
  static void check(Configuration running, Configuration target, Usage usage) {
    if (usage.hasStandby() && !target.storeIsOnServer()) {
      throw refusal(
          "no standby can share it, and one is standing by",
          "Move to a database server, or first stop the standbys");
    }
    if (expectsStandbys(running) && !target.storeIsOnServer()) {
      throw refusal(
          "no standby can share it, and ha.policy is shared-store",
          "Move to a database server, or first stop the standbys and restart this broker without ha.policy");
    }
    for (QueueView queue : usage.queues()) {
      if (QueueSettings.hasSqlConsumers(Settings.of(queue.settings())))
        requireKept(
            JdbcStoreProvider::offersReceive,
            running,
            target,
            "it has no leto.receive, and the queue '%s' has consumers: sql"
                .formatted(queue.name()));
    }
    for (BrokerConfig.Rule rule : usage.broker().addressSettings()) {
      if (rule.settings().get(AddressSettings.SQL_RECEIPTS))
        requireKept(
            JdbcStoreProvider::takesSqlConsumers,
            running,
            target,
            "it has no leto.acknowledge, and the addresses '%s' have sql-receipts"
                .formatted(rule.match()));
    }
    if (usage.hasSqlSender() && !target.storeOffers(JdbcStoreProvider::offersSend)) {
      throw refusal(
          "it has no leto.send, which an application is calling",
          "Move to a database server, or have the applications send in another way, and try again %d minutes after their last call"
              .formatted(SENDER_MEMORY.toMinutes()));
    }
    if (meetsMembersInItsStore(running) && !urlOf(running).equals(urlOf(target))) {
      throw refusal(
          "the cluster's members meet in the database of the old store",
          "First name that database in cluster.database.url, and restart this broker");
    }
  }

  /** A standby that is down for the moment counts too. */
  static boolean expectsStandbys(Configuration running) {
    return running.storeIsOnServer()
        && running.ha().get(HaSettings.POLICY) == HaSettings.Policy.SHARED_STORE;
  }

  private static void requireKept(
      BiPredicate<Settings, Path> function,
      Configuration running,
      Configuration target,
      String lack) {
    if (running.storeOffers(function) && !target.storeOffers(function))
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

  private static String urlOf(Configuration configuration) {
    return configuration.store().get(JdbcSettings.URL).strip();
  }

  private static CopyException refusal(String lack, String remedy) {
    return new CopyException(
        "The broker cannot move to that store: %s. Nothing was moved. %s.".formatted(lack, remedy));
  }
}
