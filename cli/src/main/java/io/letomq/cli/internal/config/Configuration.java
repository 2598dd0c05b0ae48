package io.letomq.cli.internal.config;

import io.letomq.cli.internal.failure.ConfigurationException;
import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.cluster.bridge.Bridge;
import io.letomq.cluster.member.ClusterPlan;
import io.letomq.core.connector.ConnectorService;
import io.letomq.core.management.MonitoringSettings;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.HaSettings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreProvider;
import io.letomq.jdbc.JdbcStoreProvider;
import io.letomq.transport.Acceptor;
import io.letomq.transport.Protocol;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A valid broker.yaml. */
public final class Configuration {
  private final Schema schema;
  private final Section storeSection;
  private final Block root;
  private final Path folder;
  private final BrokerConfig broker;
  private final StoreProvider storeProvider;
  private final List<Acceptor> acceptors;
  private final List<Bridge> bridges;
  private final Optional<IdentityProvider> ldap;
  private final Optional<IdentityProvider> oidc;
  private final @Nullable ClusterPlan cluster;
  private final Map<String, ConnectorService> connectorServices;

  private Configuration(Schema schema, Block root, Path folder) {
    this.schema = schema;
    this.root = root;
    this.folder = folder;
    storeSection = Schema.store(schema.stores);
    storeProvider = checkedStore(schema, root.child(storeSection));
    acceptors =
        root.entries(schema.acceptors).stream()
            .map(entry -> checkedAcceptor(entry, folder, schema.protocols))
            .toList();
    bridges = BridgeSections.read(root, folder);
    cluster =
        ClusterSections.read(root, root.child(storeSection).settings(), acceptors.get(0), folder);
    connectorServices = PluginSections.connectorServices(root);
    ldap = LoginSections.ldap(root, folder);
    oidc = LoginSections.oidc(root, folder);
    broker = EngineSections.read(root);
  }

  /**
   * Reads and checks a file's content.
   *
   * @param file its name in errors
   * @param folder where relative paths start
   * @throws ConfigurationException with the line, the cause and the remedy
   */
  public static Configuration read(
      String file, byte[] content, Path folder, Map<String, String> environment) {
    Schema schema = new Schema();
    Block root =
        new YamlReader(file, text -> Variables.substitute(text, environment))
            .read(content, schema.root);
    if (root.entries(schema.acceptors).isEmpty()) {
      Setting<?> url = schema.acceptors.required().get(0);
      root = root.with(schema.acceptors, root.holding(Settings.NONE.with(url, url.defaultText())));
    }
    return new Configuration(schema, root, folder);
  }

  /**
   * A file's {@link #ha()} alone, for which its plug-ins and its store's secrets need not be there.
   */
  public static Settings readHa(String file, byte[] content, Map<String, String> environment) {
    return new YamlReader(file, text -> Variables.substitute(text, environment))
        .readOnly(content, schema(), Schema.HA);
  }

  /** With other keys under {@code store}. Another type of store takes none of the file's. */
  public Configuration withStore(Map<String, String> keys) {
    if (keys.isEmpty()) return this;
    Map<String, String> texts = new HashMap<>(keys);
    String type = keys.getOrDefault(Schema.STORE_TYPE.name(), storeProvider.type());
    if (type.equalsIgnoreCase(storeProvider.type())) store().texts().forEach(texts::putIfAbsent);
    Block chosen = new Block("the store's options", 0, Settings.of(texts), Map.of(), Map.of());
    return new Configuration(schema, root.with(storeSection, chosen), folder);
  }

  /** On the store that a migration is to fill. */
  public Configuration movedTo(Map<String, String> keys) {
    Settings moved = Settings.of(storeKeysAfterMove(store().texts(), keys));
    return new Configuration(
        schema,
        root.with(storeSection, new Block("the options of --to", 0, moved, Map.of(), Map.of())),
        folder);
  }

  /** A store of the same type keeps the old one's tuning, but never its place or its login. */
  static Map<String, String> storeKeysAfterMove(Map<String, String> old, Map<String, String> keys) {
    Setting<String> type = Schema.STORE_TYPE;
    Map<String, String> texts = new HashMap<>();
    if (Settings.of(old).get(type).equalsIgnoreCase(Settings.of(keys).get(type))) texts.putAll(old);
    texts
        .keySet()
        .removeAll(Set.of("directory", "url", "schema", "user", "password", "password-file"));
    texts.putAll(keys);
    return texts;
  }

  private boolean storeOffersReceive() {
    return JdbcStoreProvider.isServerUrl(store().texts().getOrDefault("url", "").strip())
        && JdbcStoreProvider.offersReceive(store(), folder());
  }

  /** This configuration, once the store is final and is known to suit the queues. */
  public Configuration checkedForServing() {
    for (BrokerConfig.Address address : broker.addresses()) {
      for (BrokerConfig.Queue queue : address.queues()) {
        if (QueueSettings.hasSqlConsumers(queue.settings()) && !storeOffersReceive())
          throw root.error(
              "addresses",
              "Queue '%s' has consumers: sql, which needs the store to be in PostgreSQL, MariaDB or MySQL. Set store.url, or remove that setting."
                  .formatted(queue.name()));
      }
    }
    return this;
  }

  /** Every key that the file may have. */
  public static Section schema() {
    return new Schema().root;
  }

  public BrokerConfig broker() {
    return broker;
  }

  public List<Acceptor> acceptors() {
    return acceptors;
  }

  public List<Protocol> protocols() {
    return schema.protocols;
  }

  public Settings http() {
    return root.child(Schema.HTTP).settings();
  }

  public Optional<Settings> httpTls() {
    Block http = root.child(Schema.HTTP);
    return http.has(Schema.HTTP_TLS)
        ? Optional.of(http.child(Schema.HTTP_TLS).settings())
        : Optional.empty();
  }

  public Optional<IdentityProvider> ldap() {
    return ldap;
  }

  public Optional<IdentityProvider> oidc() {
    return oidc;
  }

  public Path folder() {
    return folder;
  }

  public List<Bridge> bridges() {
    return bridges;
  }

  public Optional<ClusterPlan> cluster() {
    return Optional.ofNullable(cluster);
  }

  /** By name, in the file's order. */
  public Map<String, ConnectorService> connectorServices() {
    return connectorServices;
  }

  /** The keys that differ in the other, and that a broker reads only when it starts. */
  public List<String> changesThatNeedARestart(Configuration other) {
    Set<Setting<?>> live = new HashSet<>(Catalogue.of(BrokerSettings.class));
    live.addAll(Catalogue.of(MonitoringSettings.class));
    live.remove(BrokerSettings.NAME);
    return Stream.of(
            Stream.of("security.ldap").filter(key -> !ldap.equals(other.ldap)),
            Stream.of("security.oidc").filter(key -> !oidc.equals(other.oidc)),
            schema.root.settings().stream()
                .filter(
                    setting ->
                        !live.contains(setting)
                            && !root.get(setting).equals(other.root.get(setting)))
                .map(Setting::name),
            Stream.of(
                    schema.acceptors,
                    Schema.HTTP,
                    storeSection,
                    Schema.HA,
                    ClusterSections.CLUSTER,
                    PluginSections.INTERCEPTORS,
                    PluginSections.CONNECTOR_SERVICES)
                .filter(section -> !root.contentOf(section).equals(other.root.contentOf(section)))
                .map(Section::key))
        .flatMap(keys -> keys)
        .toList();
  }

  public Settings ha() {
    return root.child(Schema.HA).settings();
  }

  public Settings store() {
    return root.child(storeSection).settings();
  }

  public StoreProvider storeProvider() {
    return storeProvider;
  }

  public StoreContext storeContext(StoreContext.Purpose purpose, StoreListener listener) {
    return new StoreContext(
        purpose,
        store(),
        ha().with(HaSettings.CONSOLE_URL, ConsoleUrl.of(this)),
        broker.settings(),
        folder,
        acceptors.get(0).advertisedAddress(),
        MessageFormats.installed(),
        listener);
  }

  public StorageManager openStore(StoreContext.Purpose purpose, StoreListener listener)
      throws InterruptedException {
    return storeProvider.open(storeContext(purpose, listener));
  }

  /** As YAML, with variables and defaults filled in and secrets masked. */
  public String resolved() {
    return YamlWriter.write(
        YamlWriter.resolved(root, schema.rootFor(List.of(storeProvider)), true));
  }

  private static StoreProvider checkedStore(Schema schema, Block store) {
    StoreProvider provider =
        store.at(Schema.STORE_TYPE.name(), () -> schema.storeOfType(store.get(Schema.STORE_TYPE)));
    Section own = Schema.store(List.of(provider));
    for (String key : store.settings().texts().keySet()) {
      if (!own.keys().contains(key)) {
        throw store.error(
            key,
            "a store of type %s has no '%s'. Set the type that it belongs to, or remove it"
                .formatted(provider.type(), key));
      }
    }
    own.settings().forEach(setting -> store.at(setting.name(), () -> store.get(setting)));
    return provider;
  }

  private static Acceptor checkedAcceptor(Block entry, Path folder, List<Protocol> installed) {
    Settings tls = entry.has(Schema.TLS) ? entry.child(Schema.TLS).settings() : null;
    Settings proxyProtocol =
        entry.has(Schema.PROXY_PROTOCOL) ? entry.child(Schema.PROXY_PROTOCOL).settings() : null;
    return entry.checked(
        new Acceptor(entry.settings(), tls, proxyProtocol, folder),
        acceptor -> acceptor.validate(installed));
  }
}
