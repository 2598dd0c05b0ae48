package io.letomq.it.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What the command line asked for. */
final class Plan {
  static final String LETO = "leto";
  static final String PEER = "artemis";
  static final String USAGE =
      """
      usage: bin/bench [OPTION]... WORKLOAD...
      workloads: sync1 sync32 stream tx100 fanout volatile paced backlog startup
                 100b 100k 10m properties selectors groups scheduled tls mixed xa reply
                 mqtt1 mqtt stomp1 stomp queues connections
        --quick                        a first ratio: one round of 2 + 2 s, on brokers that stay up
        --store STORE,...              journal (the default), postgres, mariadb or h2
        --peer-store STORE,...         journal, postgres or mariadb; default: as --store, postgres for h2
        --client amqp|core|openwire    default amqp
        --only leto|artemis            measures one broker, and gives no ratios
        --rounds N                     default 3
        --seconds S                    measured time, default 8
        --warmup S                     unmeasured time before it, default twice --seconds
        --messages N                   depth of the backlog, default 300000
        --rate N                       messages a second for paced, default half of the broker's highest
        --count N                      how many queues or connections, default 1000
        --database-trip MS             adds this round trip between broker and database
        --standby yes|no               whether PostgreSQL waits for a synchronous standby, default no
        --cap S                        limit of each phase of backlog and startup, default 600
        --chart FILE                   draws the rates as SVG
        --ratios NAME,...              keeps only these on the last line, such as stream,stream.cpu
        --at-least RATIO               exits 1 when a ratio on the last line is below it""";

  final Map<String, Workload> workloads = new LinkedHashMap<>();
  final List<Entrant> entrants = new ArrayList<>();
  JmsClient client = JmsClient.AMQP;
  boolean quick;
  int rounds = 3;
  Duration measured = Duration.ofSeconds(8);
  Duration warmup;
  int messages = 300_000;
  int rate;
  int count = 1000;
  Duration databaseTrip = Duration.ZERO;
  boolean standby;
  Duration cap = Duration.ofSeconds(600);
  List<String> ratios = List.of();
  double atLeast;
  Path chart;
  private List<String> products = List.of(LETO, PEER);
  private List<String> stores = List.of("journal");
  private List<String> peerStores;

  Plan(String... arguments) {
    for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      if (!argument.startsWith("-")) workloads.put(argument, Workload.named(argument));
      else if (argument.equals("--quick")) beQuick();
      else if (rest.hasNext()) set(argument, rest.next());
      else throw new IllegalArgumentException(argument + " is no option, or lacks its value");
    }
    if (warmup == null) warmup = measured.multipliedBy(2);
    if (peerStores == null)
      peerStores =
          stores.stream().map(store -> store.equals("h2") ? "postgres" : store).distinct().toList();
    for (String product : products) {
      for (String store : product.equals(PEER) ? peerStores : stores)
        entrants.add(new Entrant(product, store));
    }
    if (workloads.isEmpty()) throw new IllegalArgumentException("name a workload");

    if (products.size() == 1 && atLeast > 0)
      throw new IllegalArgumentException("--at-least needs both brokers: drop --only");
  }

  private void beQuick() {
    quick = true;
    rounds = 1;
    warmup = Duration.ofSeconds(2);
    measured = Duration.ofSeconds(2);
  }

  private void set(String option, String value) {
    switch (option) {
      case "--store" -> stores = someOf(value, "journal", "postgres", "mariadb", "h2");
      case "--peer-store" -> peerStores = someOf(value, "journal", "postgres", "mariadb");
      case "--client" ->
          client =
              JmsClient.valueOf(oneOf(value, "amqp", "core", "openwire").toUpperCase(Locale.ROOT));
      case "--only" -> products = List.of(oneOf(value, LETO, PEER));
      case "--rounds" -> rounds = count(option, value);
      case "--seconds" -> measured = Duration.ofSeconds(count(option, value));
      case "--warmup" -> warmup = Duration.ofSeconds(count(option, value));
      case "--messages" -> messages = count(option, value);
      case "--rate" -> rate = count(option, value);
      case "--count" -> count = count(option, value);
      case "--database-trip" -> databaseTrip = Duration.ofMillis(count(option, value));
      case "--standby" -> standby = oneOf(value, "yes", "no").equals("yes");
      case "--cap" -> cap = Duration.ofSeconds(count(option, value));
      case "--chart" -> chart = Path.of(value);
      case "--ratios" -> ratios = List.of(value.split(","));
      case "--at-least" -> {
        if (!value.matches("\\d*\\.?\\d+"))
          throw new IllegalArgumentException(option + " takes a number, not " + value);
        atLeast = Double.parseDouble(value);
      }
      default -> throw new IllegalArgumentException(option + " is no option");
    }
  }

  private static int count(String option, String value) {
    if (value.matches("[1-9]\\d{0,8}")) return Integer.parseInt(value);
    throw new IllegalArgumentException(option + " takes a whole number above 0, not " + value);
  }

  private static List<String> someOf(String values, String... allowed) {
    return Stream.of(values.split(",")).map(value -> oneOf(value, allowed)).distinct().toList();
  }

  private static String oneOf(String value, String... allowed) {
    if (List.of(allowed).contains(value)) return value;
    throw new IllegalArgumentException(value + " is none of " + List.of(allowed));
  }
}
