package io.letomq.cli.internal.config;

import static java.util.stream.Collectors.joining;

import io.letomq.console.HttpSettings;
import io.letomq.core.management.MonitoringSettings;
import io.letomq.core.node.CriticalSettings;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.store.DiskSettings;
import io.letomq.core.store.HaSettings;
import io.letomq.core.store.StoreProvider;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Protocol;
import io.letomq.transport.TlsSettings;
import io.letomq.transport.Transport;
import io.letomq.transport.TransportSettings;
import io.letomq.transport.proxy.ProxySettings;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The keys of broker.yaml, among them those of the stores and protocols that are installed. */
final class Schema {
  static final Setting<String> STORE_TYPE =
      Setting.text("type", "journal", "journal (files), jdbc (a SQL database) or none (memory).");
  static final Section TLS =
      Section.mapping("tls", "Makes the acceptor speak TLS.", Catalogue.of(TlsSettings.class));
  static final Section PROXY_PROTOCOL =
      Section.mapping(
          "proxy-protocol",
          "Takes the address of each client from the load balancer in front.",
          Catalogue.of(ProxySettings.class));
  static final Section HTTP_TLS =
      Section.mapping(
          "tls",
          "Makes the port speak HTTPS.",
          List.of(
              TlsSettings.CERTIFICATE,
              TlsSettings.KEY,
              TlsSettings.KEY_PASSWORD,
              TlsSettings.KEY_STORE,
              TlsSettings.KEY_STORE_PASSWORD,
              TlsSettings.RELOAD_PERIOD));
  static final Section HTTP =
      Section.mapping("http", "The HTTP port.", Catalogue.of(HttpSettings.class), HTTP_TLS);
  static final Section HA =
      Section.mapping("ha", "Nodes that share one store.", Catalogue.of(HaSettings.class));

  private static final List<Class<?>> TOP_LEVEL =
      List.of(
          BrokerSettings.class,
          MonitoringSettings.class,
          DiskSettings.class,
          TransportSettings.class,
          CriticalSettings.class,
          LogSettings.class);

  final List<Protocol> protocols = Transport.installedProtocols();
  final List<StoreProvider> stores =
      ServiceLoader.load(StoreProvider.class).stream()
          .map(ServiceLoader.Provider::get)
          .sorted(Comparator.comparing(StoreProvider::type))
          .toList();

  final Section acceptors =
      Section.list(
          "acceptors",
          "The ports that clients connect to. With none, there is one with these defaults.",
          List.of(AcceptorSettings.URL),
          Stream.concat(
                  Catalogue.of(AcceptorSettings.class).stream(),
                  protocols.stream()
                      .sorted(Comparator.comparing(Protocol::name))
                      .flatMap(protocol -> protocol.settings().stream()))
              .toList(),
          TLS,
          PROXY_PROTOCOL);
  final Section store = store(stores);
  final Section root = rootFor(stores);

  /** Whether the section turns something on, even if it is empty. */
  static boolean isOnWhenPresent(Section section) {
    return section.equals(HTTP_TLS)
        || EngineSections.SECURITY.children().contains(section)
        || section.equals(ClusterSections.CLUSTER)
        || ClusterSections.CLUSTER.children().contains(section);
  }

  /** The keys under {@code store} that these kinds of store read. */
  static Section store(List<StoreProvider> kinds) {
    return Section.mapping(
        "store",
        "Where messages are kept.",
        Stream.concat(
                Stream.of(STORE_TYPE), kinds.stream().flatMap(kind -> kind.settings().stream()))
            .toList());
  }

  /** The whole file, as far as these kinds of store go. */
  Section rootFor(List<StoreProvider> kinds) {
    return Section.mapping(
        "",
        "",
        TOP_LEVEL.stream().flatMap(holder -> Catalogue.of(holder).stream()).toList(),
        acceptors,
        HTTP,
        store(kinds),
        HA,
        EngineSections.SECURITY,
        EngineSections.SECURITY_SETTINGS,
        EngineSections.LIMITS,
        EngineSections.USER_LIMITS,
        EngineSections.WILDCARDS,
        EngineSections.ADDRESS_SETTINGS,
        EngineSections.ADDRESSES,
        EngineSections.DIVERTS,
        BridgeSections.BRIDGES,
        ClusterSections.CLUSTER,
        PluginSections.INTERCEPTORS,
        PluginSections.CONNECTOR_SERVICES);
  }

  StoreProvider storeOfType(String type) {
    for (StoreProvider kind : stores) if (kind.type().equalsIgnoreCase(type.strip())) return kind;
    throw new IllegalArgumentException(
        "there is no store type '%s'. Choose from: %s. Every SQL database is jdbc"
            .formatted(type, stores.stream().map(StoreProvider::type).collect(joining(", "))));
  }
}
