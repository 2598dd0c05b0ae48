package io.letomq.cli.internal.server;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.ConsoleUrl;
import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.data.MovingBroker;
import io.letomq.cli.internal.data.RunningTransfers;
import io.letomq.cli.internal.users.LocalUsers;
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
import io.letomq.core.plugin.PluginGuard;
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
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** Told each time more ports are open. */
  @FunctionalInterface
  public interface Listener {
    void listening() throws IOException;
  }

  private volatile Configuration config;
  private final Transport transport;
  private final Node node;
  private final @Nullable BrokerObserver observer;
  private final Bridges bridges;
  private final Routes routes = new Routes();
  private final List<Listener> listeners = new ArrayList<>();
  private final HttpPorts http = new HttpPorts();
  private final Site site;
  private final ExternalLogins externalLogins;
  private volatile @Nullable Path configFile;
  private volatile List<String> warnings = List.of();
  private volatile List<InetSocketAddress> acceptorAddresses = List.of();

  /** Opens nothing until {@link #run}. */
  public Server(Configuration config, LocalUsers users, @Nullable BrokerObserver observer) {
    this.observer = observer;
    this.config = config;
    externalLogins = new ExternalLogins(config, users);
    SharedUsers sharedUsers = new SharedUsers(users);
    transport = new Transport(config.broker().settings(), config.protocols());
    LoginSource logins = externalLogins.pipeline(transport.brokerLoop());
    node =
        new Node(
            config.broker().withObserver(observer),
            listener -> config.openStore(StoreContext.Purpose.SERVE, listener),
            logins,
            transport.brokerLoop());
    transport.loops().forEach(loop -> node.criticalAnalyzer().watchLoop("An event loop", loop));
    node.whenFirstStandingBy(this::preload);
    node.onStandbyUsers(users::share);
    node.whileLive(sharedUsers);
    node.whileLive(this::openAcceptors);
    bridges = new Bridges(transport, config.bridges());
    node.whileLive(bridges);
    config
        .connectorServices()
        .forEach(
            (name, service) ->
                node.whileLive(
                    new GuardedConnector(
                        name,
                        service,
                        PluginGuard.START_DEADLINE,
                        GuardedConnector.CLOSE_DEADLINE)));
    config
        .cluster()
        .ifPresent(
            plan ->
                node.whileLive(new ClusterMember(transport, plan, () -> acceptorAddresses.get(0))));
    node.whileLive(this::announce);
    Health.addTo(routes, node);
    site =
        new Site(
            new Site.Context(
                node,
                logins,
                externalLogins.singleSignOn(),
                sharedUsers,
                new RunningTransfers(new Moving()),
                HttpSettings.allowing(config.http(), ConsoleUrl.of(config)),
                config.httpTls().isPresent(),
                this::warnings));
    routes.otherwise(site);
  }

  public Node node() {
    return node;
  }

  public Bridges bridges() {
    return bridges;
  }

  /** Names the file that chooses its store, which a migration then rewrites. */
  public void storeIsChosenBy(Path file) {
    configFile = file;
  }

  /** The one that it started with, on the store that it has now. */
  Configuration configuration() {
    return config;
  }

  /** What needs a restart stays as it began, so that a later activation does not change it. */
  void reconfigure(BrokerConfig next) {
    BrokerConfig first = config.broker();
    node.reconfigure(
        next.withCluster(first.cluster())
            .withInterceptors(first.interceptors())
            .withObserver(observer));
  }

  List<String> warnings() {
    return warnings;
  }

  void setWarnings(List<String> aboutTheFile) {
    warnings = aboutTheFile;
  }

  public void onListening(Listener listener) {
    listeners.add(listener);
  }

  /** Serves until the node is stopped. */
  public void run() throws IOException {
    http.open(config, routes);
    tellListeners();
    node.run();
  }

  /** Where each acceptor listened when the node was last live. */
  public List<InetSocketAddress> acceptorAddresses() {
    return acceptorAddresses;
  }

  /** Where a client on this machine reaches AMQP without TLS. */
  public Optional<String> amqpUrl() {
    List<InetSocketAddress> addresses = acceptorAddresses;
    for (int i = 0; i < addresses.size(); i++) {
      Acceptor acceptor = config.acceptors().get(i);
      if (acceptor.tls() == null && protocolsOf(acceptor).contains("amqp")) {
        return Optional.of("amqp://" + reachable(addresses.get(i)));
      }
    }
    return Optional.empty();
  }

  public Optional<String> httpUrl() {
    return http.ownersAddress().map(address -> "http://" + reachable(address));
  }

  @Override
  public void close() {
    http.close();
    site.close();
    transport.close();
    externalLogins.close();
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
    tellListeners();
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
    http.publicAddress()
        .ifPresent(
            address ->
                LOG.info(
                    "The console is at {}://{}",
                    config.httpTls().isPresent() ? "https" : "http",
                    reachable(address)));
    return () -> {};
  }

  private void tellListeners() throws IOException {
    for (Listener listener : listeners) listener.listening();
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

  private final class Moving implements MovingBroker {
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
    public void moved(Configuration target, Optional<String> warning) {
      config = target;
      warning.ifPresent(
          text -> {
            LOG.warn("{}", text);
            setWarnings(List.of(text));
          });
    }
  }
}
