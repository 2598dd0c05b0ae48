package io.letomq.testkit.simulation;

import static io.letomq.testkit.simulation.QueueRules.Trait.DROPS_EXPIRED;
import static io.letomq.testkit.simulation.QueueRules.Trait.EXCLUSIVE;
import static io.letomq.testkit.simulation.QueueRules.Trait.GRAVEYARD;
import static io.letomq.testkit.simulation.QueueRules.Trait.LAST_VALUE;
import static io.letomq.testkit.simulation.QueueRules.Trait.NON_DESTRUCTIVE;
import static io.letomq.testkit.simulation.QueueRules.Trait.NOT_DURABLE;

import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * The addresses, queues and diverts of one seed, both as the broker's configuration and as the
 * model's routing.
 */
final class Topology {
  static final String DEAD_LETTERS = "DLQ";
  static final String EXPIRED = "ExpiryQueue";
  static final String ORDERS = "orders";

  /** The one queue that a client makes and deletes. */
  static final String SUBSCRIPTION = "prices-subscription";

  static final List<String> SEND_ADDRESSES = List.of(ORDERS, "jobs", "prices", "quotes");
  static final long SCAN_PERIOD_MS = 10;

  private static final List<BrokerConfig.Divert> DIVERTS =
      List.of(
          new BrokerConfig.Divert(
              "to-rush",
              ORDERS,
              "rush",
              QueueRules.selector("blue"),
              true,
              BrokerConfig.DivertRouting.STRIP),
          new BrokerConfig.Divert(
              "to-audit",
              ORDERS,
              "audit",
              QueueRules.selector("green"),
              false,
              BrokerConfig.DivertRouting.STRIP),
          new BrokerConfig.Divert(
              "to-quotes",
              "prices",
              "quotes",
              QueueRules.selector("green"),
              false,
              BrokerConfig.DivertRouting.STRIP));

  final boolean keepsHistory;
  private final Random random;

  private final List<QueueRules> queues = new ArrayList<>();
  private final List<BrokerConfig.Address> addresses = new ArrayList<>();
  private final List<BrokerConfig.Rule> addressSettings = new ArrayList<>();
  private final long globalMaxBytes;
  private final int transactionRounds;

  private record Shape(String name, String colour, int ringSize, Set<QueueRules.Trait> traits) {}

  Topology(Random random, boolean keepsHistory) {
    this.keepsHistory = keepsHistory;

    this.random = random;
    globalMaxBytes =
        List.of(8L << 10, 24L << 10, 64L << 10, 256L << 10, 64L << 20).get(random.nextInt(5));
    transactionRounds = random.nextBoolean() ? 1000 : random.nextInt(2, 8);
    for (String name : List.of(ORDERS, "rush", "audit"))
      add(name, RoutingType.ANYCAST, shape(name));
    add("jobs", RoutingType.ANYCAST, shape("jobs", EXCLUSIVE));
    add(
        "prices",
        RoutingType.MULTICAST,
        shape("prices-all"),
        new Shape("prices-red", "red", 0, Set.of()),
        shape("prices-brief", NOT_DURABLE),
        shape(SUBSCRIPTION));
    // Whether a message expired or was pushed out first is open, so nothing may depend on it.
    add(
        "quotes",
        RoutingType.MULTICAST,
        shape("quotes-last", LAST_VALUE, DROPS_EXPIRED),
        new Shape("quotes-ring", null, random.nextInt(1, 30), Set.of(DROPS_EXPIRED)),
        shape("quotes-board", NON_DESTRUCTIVE, LAST_VALUE, DROPS_EXPIRED),
        shape("quotes-log", NON_DESTRUCTIVE, DROPS_EXPIRED));
    for (String name : List.of(DEAD_LETTERS, EXPIRED))
      add(name, RoutingType.ANYCAST, shape(name, GRAVEYARD));
  }

  private static Shape shape(String name, QueueRules.Trait... traits) {
    return new Shape(name, null, 0, Set.of(traits));
  }

  private void add(String address, RoutingType type, Shape... shapes) {
    int maxAttempts = shapes[0].traits().contains(GRAVEYARD) ? 0 : random.nextInt(5);
    boolean delays = random.nextInt(3) == 0;
    Settings settings =
        Settings.NONE.with(
            AddressSettings.MAX_DELIVERY_ATTEMPTS, maxAttempts == 0 ? -1 : maxAttempts);
    if (delays)
      settings =
          settings
              .with(AddressSettings.REDELIVERY_DELAY, 500)
              .with(AddressSettings.REDELIVERY_DELAY_MULTIPLIER, 3)
              .with(AddressSettings.MAX_REDELIVERY_DELAY, 2500);
    if (shapes[0].traits().contains(DROPS_EXPIRED))
      settings = settings.with(AddressSettings.EXPIRY_ADDRESS, "");
    if (random.nextInt(4) == 0)
      settings = settings.with(AddressSettings.MAX_SIZE_MESSAGES, random.nextInt(1, 10));
    if (keepsHistory)
      settings =
          settings.with(AddressSettings.HISTORY, HistoryCheck.RETENTION_ROUNDS * Rounds.ROUND_MS);
    addressSettings.add(new BrokerConfig.Rule(address, settings));
    List<BrokerConfig.Queue> configured = new ArrayList<>();
    for (Shape shape : shapes) {
      var rules =
          new QueueRules(
              shape.name(),
              address,
              shape.colour(),
              shape.traits(),
              shape.ringSize(),
              maxAttempts,
              delays);
      queues.add(rules);
      if (shape.name().equals(SUBSCRIPTION)) continue;
      configured.add(
          new BrokerConfig.Queue(
              rules.name(),
              type,
              QueueRules.selector(rules.colour()),
              !rules.is(NOT_DURABLE),
              settingsOf(rules)));
    }
    addresses.add(new BrokerConfig.Address(address, Set.of(type), configured));
  }

  private static Settings settingsOf(QueueRules rules) {
    Settings settings =
        Settings.NONE
            .with(QueueSettings.EXCLUSIVE, rules.is(EXCLUSIVE))
            .with(QueueSettings.NON_DESTRUCTIVE, rules.is(NON_DESTRUCTIVE));
    if (rules.is(LAST_VALUE)) settings = settings.with(QueueSettings.LAST_VALUE_KEY, "symbol");
    return rules.ringSize() > 0
        ? settings.with(QueueSettings.RING_SIZE, rules.ringSize())
        : settings;
  }

  /** Each call gives another global-max-size. */
  BrokerConfig config() {
    Settings settings =
        Settings.NONE
            .with(BrokerSettings.GLOBAL_MAX_SIZE, globalMaxBytes << random.nextInt(3))
            .with(BrokerSettings.MESSAGE_EXPIRY_SCAN_PERIOD, SCAN_PERIOD_MS)
            .with(
                BrokerSettings.TRANSACTION_TIMEOUT,
                transactionRounds * Rounds.ROUND_MS - Rounds.ROUND_MS / 2)
            .with(BrokerSettings.TRANSACTION_TIMEOUT_SCAN_PERIOD, SCAN_PERIOD_MS)
            .with(BrokerSettings.ID_CACHE_SIZE, 64);
    return BrokerConfig.DEFAULT
        .withSettings(settings)
        .withAddresses(addresses)
        .withAddressSettings(addressSettings)
        .withDiverts(DIVERTS);
  }

  /** A transaction times out at the start of the round that is this many after its first work. */
  int transactionRounds() {
    return transactionRounds;
  }

  long transactionLimitBytes() {
    return globalMaxBytes / 2;
  }

  List<QueueRules> queues() {
    return queues;
  }

  /** The names of the queues that a message for this address reaches. */
  List<String> route(String address, Sent sent) {
    List<String> reached = new ArrayList<>();
    for (BrokerConfig.Divert divert : DIVERTS) {
      if (!divert.address().equals(address)
          || !divert.filter().equals(QueueRules.selector(sent.colour()))) continue;
      if (divert.exclusive()) return route(divert.forwardingAddress(), sent);
      reached.addAll(route(divert.forwardingAddress(), sent));
    }
    for (QueueRules queue : queues) {
      if (queue.address().equals(address)
          && (queue.colour() == null || queue.colour().equals(sent.colour())))
        reached.add(queue.name());
    }
    return reached;
  }

  @Override
  public String toString() {
    return "global-max-size " + globalMaxBytes + (keepsHistory ? ", history, " : ", ") + queues;
  }
}
