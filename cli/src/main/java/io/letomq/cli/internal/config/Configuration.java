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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * A valid broker.yaml.
 *
 * @param connectorServices by name, in the file's order
 */
public record Configuration(
    Schema schema,
    Block root,
    Path folder,
    StoreProvider storeProvider,
    List<Acceptor> acceptors,
    List<Bridge> bridges,
    Optional<ClusterPlan> cluster,
    Map<String, ConnectorService> connectorServices,
    Optional<IdentityProvider> ldap,
    Optional<IdentityProvider> oidc,
    BrokerConfig broker) {

  private static Configuration of(Schema schema, Block root, Path folder) {
    Block store = root.child(schema.store);
    StoreProvider provider = checkedStore(schema, store);
    List<Acceptor> acceptors =
        root.entries(schema.acceptors).stream()
            .map(entry -> checkedAcceptor(entry, folder, schema.protocols))
            .toList();
    return new Configuration(
        schema,
        root,
        folder,
        provider,
        acceptors,
        BridgeSections.read(root, folder),
        ClusterSections.read(root, store.settings(), acceptors.get(0), folder),
        PluginSections.connectorServices(root),
        LoginSections.ldap(root, folder),
        LoginSections.oidc(root, folder),
        EngineSections.read(root));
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
    Block root = YamlReader.withVariables(file, environment).read(content, schema.root);
    if (root.entries(schema.acceptors).isEmpty()) {
      Setting<?> url = schema.acceptors.required().get(0);
      root = root.with(schema.acceptors, root.holding(Settings.NONE.with(url, url.defaultText())));
    }
    return of(schema, root, folder);
  }

  /** Reads only {@code ha}, so the file's plug-ins and its store's secrets need not be there. */
  public static boolean isOneOfAPair(String file, byte[] content, Map<String, String> environment) {
    Settings ha = YamlReader.withVariables(file, environment).readOnly(content, keys(), Schema.HA);
    return ha.get(HaSettings.POLICY) == HaSettings.Policy.SHARED_STORE;
  }

  /** With other keys under {@code store}. Another type of store takes none of the file's. */
  public Configuration withStore(Map<String, String> keys) {
    if (keys.isEmpty()) return this;
    Map<String, String> texts = new HashMap<>(keys);
    String type = keys.getOrDefault(Schema.STORE_TYPE.name(), storeProvider.type());
    if (type.equalsIgnoreCase(storeProvider.type())) store().texts().forEach(texts::putIfAbsent);
    return onStore("the store's options", texts);
  }

  /** On the store that a migration is to fill. */
  public Configuration movedTo(Map<String, String> keys) {
    return onStore("the options of --to", storeKeysAfterMove(store().texts(), keys));
  }

  private Configuration onStore(String origin, Map<String, String> texts) {
    Block store = new Block(origin, 0, Settings.of(texts), Map.of(), Map.of());
    return of(schema, root.with(schema.store, store), folder);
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

  /** Whether the store is in a database server, which other processes can reach too. */
  public boolean storeIsOnServer() {
    return JdbcStoreProvider.isServerUrl(store().texts().getOrDefault("url", "").strip());
  }

  /** Takes a question of {@link JdbcStoreProvider} about a SQL function. */
  public boolean storeOffers(BiPredicate<Settings, Path> function) {
    return storeIsOnServer() && function.test(store(), folder);
  }

  /** This configuration, once the store is final and is known to suit the queues. */
  public Configuration checkedForServing() {
    for (BrokerConfig.Address address : broker.addresses()) {
      for (BrokerConfig.Queue queue : address.queues()) {
        if (QueueSettings.hasSqlConsumers(queue.settings())
            && !storeOffers(JdbcStoreProvider::offersReceive))
          throw root.error(
              "addresses",
              "Queue '%s' has consumers: sql, which needs the store to be in PostgreSQL, MariaDB or MySQL. Set store.url, or remove that setting."
                  .formatted(queue.name()));
      }
    }
    return this;
  }

  /** Every key that the file may have. */
  public static Section keys() {
    return new Schema().root;
  }

  public List<Protocol> protocols() {
    return schema.protocols;
  }

  public Settings http() {
    return root.child(Schema.HTTP).settings();
  }

  public Optional<Settings> httpTls() {
    return root.child(Schema.HTTP).find(Schema.HTTP_TLS);
  }

  /** The keys that differ in the other, and that a broker reads only when it starts. */
  public List<String> changesThatNeedARestart(Configuration other) {
    Set<Setting<?>> live = new HashSet<>(Catalogue.of(BrokerSettings.class));
    live.addAll(Catalogue.of(MonitoringSettings.class));
    live.remove(BrokerSettings.NAME);
    List<String> keys = new ArrayList<>();
    if (!ldap.equals(other.ldap)) keys.add("security.ldap");
    if (!oidc.equals(other.oidc)) keys.add("security.oidc");
    for (Setting<?> setting : schema.root.settings())
      if (!live.contains(setting) && !root.get(setting).equals(other.root.get(setting)))
        keys.add(setting.name());
    for (Section section :
        List.of(
            schema.acceptors,
            Schema.HTTP,
            schema.store,
            Schema.HA,
            ClusterSections.CLUSTER,
            PluginSections.INTERCEPTORS,
            PluginSections.CONNECTOR_SERVICES))
      if (!root.contentOf(section).equals(other.root.contentOf(section))) keys.add(section.key());
    return keys;
  }

  public Settings ha() {
    return root.child(Schema.HA).settings();
  }

  public Settings store() {
    return root.child(schema.store).settings();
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
    Settings tls = entry.find(Schema.TLS).orElse(null);
    Settings proxyProtocol = entry.find(Schema.PROXY_PROTOCOL).orElse(null);
    return entry.checked(
        new Acceptor(entry.settings(), tls, proxyProtocol, folder),
        acceptor -> acceptor.validate(installed));
  }
}
