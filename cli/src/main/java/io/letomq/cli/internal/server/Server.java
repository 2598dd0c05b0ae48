package io.letomq.cli.internal.server;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.ConsoleUrl;
import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.data.MovingBroker;
import io.letomq.cli.internal.data.RunningTransfers;
import io.letomq.cli.internal.ldap.LdapLogins;
import io.letomq.cli.internal.oidc.TokenLogins;
import io.letomq.cli.internal.users.LocalUsers;
import io.letomq.cli.internal.users.LoginPipeline;
import io.letomq.cli.internal.users.SharedUsers;
import io.letomq.cluster.bridge.Bridges;
import io.letomq.cluster.member.ClusterMember;
import io.letomq.console.Health;
import io.letomq.console.HttpSettings;
import io.letomq.console.Routes;
import io.letomq.console.Site;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.node.Node;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.security.LoginSource;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.StoreContext;
import io.letomq.transport.Acceptor;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.OpenAcceptors;
import io.letomq.transport.Protocol;
import io.letomq.transport.Transport;
import io.letomq.transport.TransportException;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One broker, put together from a configuration: its node, its threads and its ports. */
public final class Server implements MovingBroker, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** Told each time more ports are open. A URL is empty while there is none. */
  @FunctionalInterface
  public interface Listener {
    void listening(String amqpUrl, String httpUrl) throws IOException;
  }

  private volatile Configuration config;
  private final Transport transport;
  private final Node node;
  private final @Nullable BrokerObserver observer;
  private final Bridges bridges;
  private final Routes routes = new Routes();
  private final Listener listener;
  private final HttpPorts http = new HttpPorts();
  private final Site site;
  private final @Nullable LdapLogins directory;
  private final @Nullable TokenLogins tokens;
  private final @Nullable Path configFile;
  private volatile List<String> warnings = List.of();
  private volatile List<InetSocketAddress> acceptorAddresses = List.of();

  /**
   * Opens nothing until {@link #run}.
   *
   * @param configFile the file that chooses its store, which a migration then rewrites
   */
  public Server(
      Configuration config,
      @Nullable Path configFile,
      LocalUsers users,
      @Nullable BrokerObserver observer,
      Listener listener) {
    this.configFile = configFile;
    this.listener = listener;
    this.observer = observer;
    this.config = config;
    // A broker without these loads none of their libraries.
    directory = config.ldap().map(ldap -> new LdapLogins(ldap, users::reserves)).orElse(null);
    tokens = config.oidc().map(oidc -> new TokenLogins(oidc, users::reserves)).orElse(null);
    SharedUsers sharedUsers = new SharedUsers(users);
    transport = new Transport(config.broker().settings(), config.protocols());
    LoginSource logins = LoginPipeline.of(users, directory, tokens, transport.brokerLoop());
    node =
        new Node(
            config.broker().withObserver(observer),
            events -> config.openStore(StoreContext.Purpose.SERVE, events),
            logins,
            transport.brokerLoop());
    transport.loops().forEach(loop -> node.criticalAnalyzer().watchLoop("An event loop", loop));
    node.whenFirstStandingBy(this::preload);
    node.onStandbyUsers(users::share);
    node.whileLive(sharedUsers);
    node.whileLive(this::openAcceptors);
    bridges = new Bridges(transport, config.bridges());
    node.whileLive(bridges);
    for (var service : config.connectorServices().entrySet())
      node.whileLive(new GuardedConnector(service.getKey(), service.getValue()));
    if (config.cluster().isPresent())
      node.whileLive(
          new ClusterMember(transport, config.cluster().get(), () -> acceptorAddresses.get(0)));
    node.whileLive(this::announce);
    Health.addTo(routes, node);
    site =
        new Site(
            new Site.Context(
                node,
                logins,
                tokens == null ? null : tokens.codeFlow(),
                sharedUsers,
                new RunningTransfers(this),
                HttpSettings.allowing(config.http(), ConsoleUrl.of(config)),
                config.httpTls().isPresent(),
                () -> warnings));
    routes.otherwise(site);
  }

  @Override
  public Node node() {
    return node;
  }

  @Override
  public Configuration configuration() {
    return config;
  }

  @Override
  public Optional<Path> configFile() {
    return Optional.ofNullable(configFile);
  }

  @Override
  public void moved(Configuration target) {
    config = target;
  }

  @Override
  public void warn(String text) {
    if (!warnings.contains(text)) LOG.warn("{}", text);
    warnings = List.of(text);
  }

  /** What needs a restart stays as it began, so that a later activation does not change it. */
  void reconfigure(Configuration next) {
    BrokerConfig first = config.broker();
    BrokerConfig kept =
        next.broker().withCluster(first.cluster()).withInterceptors(first.interceptors());
    node.reconfigure(kept.withObserver(observer));
    bridges.reconfigure(next.bridges());
  }

  void withdrawWarning() {
    warnings = List.of();
  }

  /** Serves until the node is stopped. */
  public void run() throws IOException {
    http.open(config, routes);
    tellListener();
    node.run();
  }

  /** Where each acceptor listened when the node was last live. */
  public List<InetSocketAddress> acceptorAddresses() {
    return acceptorAddresses;
  }

  @Override
  public void close() {
    http.close();
    site.close();
    transport.close();
    if (directory != null) directory.close();
    if (tokens != null) tokens.close();
  }

  private void preload() {
    List<Class<?>> anchors = new ArrayList<>(List.of(BrokerEngine.class, Transport.class));
    config.protocols().forEach(protocol -> anchors.add(protocol.getClass()));
    Preload.inBackground(anchors);
  }

  private AutoCloseable openAcceptors(BrokerEngine engine) throws IOException {
    try {
      engine.advertise(config.acceptors().get(0).advertisedAddress());
      OpenAcceptors open = transport.open(engine, config.acceptors());
      acceptorAddresses = open.addresses();
      return open;
    } catch (TransportException | IllegalArgumentException refusal) {
      throw new IOException(refusal.getMessage(), refusal);
    }
  }

  private AutoCloseable announce(BrokerEngine engine) throws IOException {
    tellListener();
    String url = config.store().texts().get("url");
    LOG.info(
        "{} is live, on the store {}{}",
        config.broker().settings().get(BrokerSettings.NAME),
        config.storeProvider().type(),
        url == null ? "" : " at " + Secrets.maskUrls(url));
    for (int i = 0; i < acceptorAddresses.size(); i++) {
      Acceptor acceptor = config.acceptors().get(i);
      LOG.info(
          "Clients connect to {}:{}{} with {}",
          acceptor.address().getHostString(),
          acceptorAddresses.get(i).getPort(),
          acceptor.tls() == null ? "" : " over TLS",
          String.join(", ", protocolsOf(acceptor)));
    }
    String scheme = config.httpTls().isPresent() ? "https" : "http";
    http.publicAddress()
        .ifPresent(at -> LOG.info("The console is at {}://{}", scheme, reachable(at)));
    return () -> {};
  }

  private void tellListener() throws IOException {
    listener.listening(
        amqpUrl(), http.ownersAddress().map(at -> "http://" + reachable(at)).orElse(""));
  }

  /** Where a client on this machine reaches AMQP without TLS. */
  private String amqpUrl() {
    for (int i = 0; i < acceptorAddresses.size(); i++) {
      Acceptor acceptor = config.acceptors().get(i);
      if (acceptor.tls() == null && protocolsOf(acceptor).contains("amqp"))
        return "amqp://" + reachable(acceptorAddresses.get(i));
    }
    return "";
  }

  private List<String> protocolsOf(Acceptor acceptor) {
    List<String> chosen = acceptor.settings().get(AcceptorSettings.PROTOCOLS);
    return chosen.isEmpty()
        ? config.protocols().stream().map(Protocol::name).sorted().toList()
        : chosen;
  }

  private static String reachable(InetSocketAddress bound) {
    return bound.getAddress().isAnyLocalAddress()
        ? "127.0.0.1:" + bound.getPort()
        : NetUtil.toSocketAddressString(bound);
  }
}
