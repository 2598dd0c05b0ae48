package io.letomq.cli.internal.config;

import io.letomq.cluster.discovery.BroadcastDiscovery;
import io.letomq.cluster.discovery.Discovery;
import io.letomq.cluster.discovery.RegisterDiscovery;
import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.cluster.member.ClusterPlan;
import io.letomq.cluster.member.MemberSettings;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.cluster.MemberRegister;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.jdbc.MemberTable;
import io.letomq.transport.Acceptor;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The part of broker.yaml that makes a broker a member of a cluster. */
final class ClusterSections {
  private static final Section BROADCAST =
      Section.mapping(
          "broadcast",
          "Finds members by UDP heartbeats, which Artemis clients with a udp:// URL read too.",
          Catalogue.of(BroadcastDiscovery.class));
  private static final Section DATABASE =
      Section.mapping(
          "database",
          "Finds members through a table in a PostgreSQL database that they share.",
          settingsOf(MemberTable.class, RegisterDiscovery.class));

  static final Section CLUSTER =
      Section.mapping(
          "cluster",
          "Live brokers that share their queues' messages and consumers.",
          settingsOf(ClusterSettings.class, MemberSettings.class, LinkSettings.class),
          BridgeSections.TLS,
          BROADCAST,
          DATABASE);

  private ClusterSections() {}

  static Optional<ClusterPlan> read(Block root, Settings store, Acceptor first, Path folder) {
    if (!root.has(CLUSTER)) return Optional.empty();
    Block cluster = root.child(CLUSTER);
    List<URI> listed = new ArrayList<>();
    // Not left to the setting, whose refusal would repeat a URL that may have a password in it.
    for (String url : cluster.names(MemberSettings.MEMBERS))
      listed.addAll(cluster.at(MemberSettings.MEMBERS.name(), () -> Remote.parseUrls(url)));
    List<Discovery> discoveries = discoveries(cluster, store, folder);
    Settings tls = cluster.child(BridgeSections.TLS).settings();
    ClusterPlan plan =
        new ClusterPlan(List.copyOf(listed), discoveries, cluster.settings(), tls, folder, first);
    return Optional.of(cluster.checked(plan, ClusterPlan::validate));
  }

  private static List<Discovery> discoveries(Block cluster, Settings store, Path folder) {
    List<Discovery> discoveries = new ArrayList<>();
    for (Block broadcast : cluster.entries(BROADCAST))
      discoveries.add(broadcast.at("", () -> new BroadcastDiscovery(broadcast.settings())));
    for (Block database : cluster.entries(DATABASE)) {
      Supplier<MemberRegister> tables = () -> MemberTable.open(database.settings(), store, folder);
      database.at("", tables).close();
      discoveries.add(new RegisterDiscovery(tables, database.settings()));
    }
    return discoveries;
  }

  private static List<Setting<?>> settingsOf(Class<?>... holders) {
    return Stream.of(holders).flatMap(holder -> Catalogue.of(holder).stream()).toList();
  }
}
