package io.letomq.cli.internal.manage;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How a node is doing, gathered from its API.
 *
 * @param liveNode the name of the node that serves clients, if that is known
 * @param liveConsole on a standby, the URL of that node's console and API
 * @param store its health in a few words; only the live node knows it
 */
record NodeStatus(
    String name,
    String role,
    @Nullable String liveNode,
    @Nullable String liveConsole,
    List<String> standbys,
    @Nullable String store,
    List<String> warnings) {
  private static final String HEALTHY = "healthy";

  // The limits at which docs/monitoring/alerts.yaml raises an alert.
  private static final Duration STALLED_COMMIT = Duration.ofSeconds(5);
  private static final Duration STALLED_OUTBOX = Duration.ofMinutes(1);
  private static final Duration OLD_SNAPSHOT = Duration.ofMinutes(10);

  static NodeStatus ask(ApiCaller api) {
    JsonNode node = api.get("/node");
    String name = node.path("name").asString();
    String role = node.path("role").asString();
    List<String> warnings = new ArrayList<>(texts(node.path("warnings")));
    if (!role.equals("LIVE")) {
      String liveNode = node.path("liveNode").stringValue(null);
      String liveConsole = node.path("liveConsole").stringValue(null);
      return new NodeStatus(name, role, liveNode, liveConsole, List.of(), null, warnings);
    }
    JsonNode broker = api.get("/overview");
    warnOfStore(broker.at("/store/readings"), warnings);
    warnOfOtherBrokers(api, warnings);
    String store = storeHealth(node.path("ready").asBoolean(), broker.path("store"));
    return new NodeStatus(name, role, name, null, texts(broker.path("standbys")), store, warnings);
  }

  @JsonProperty
  boolean healthy() {
    boolean playsItsRole =
        role.equals("LIVE") ? HEALTHY.equals(store) : role.equals("STANDBY") && liveNode != null;
    return playsItsRole && warnings.isEmpty();
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add("Node:      " + name);
    lines.add("Role:      " + role.toLowerCase(Locale.ROOT));
    lines.add("Live node: " + (liveNode == null ? "none" : liveNode));
    if (liveConsole != null) lines.add("Console:   " + liveConsole);
    if (store != null) {
      lines.add("Standbys:  " + (standbys.isEmpty() ? "none" : String.join(", ", standbys)));
      lines.add("Store:     " + store);
    }
    warnings.forEach(warning -> lines.add("Warning:   " + warning));
    return lines;
  }

  private static String storeHealth(boolean ready, JsonNode store) {
    Duration pending = Duration.ofMillis(store.path("pendingCommitMs").asLong());
    if (store.path("full").asBoolean()) return "full";
    if (!ready) return "unreachable";
    if (pending.compareTo(STALLED_COMMIT) > 0)
      return "stalled: a commit has taken " + pending.toSeconds() + " s";
    if (store.at("/readings/commits_stalled").asLong(0) > 0) return "stalled: commits wait";
    return store.at("/readings/reads_stalled").asLong(0) > 0 ? "stalled: reads wait" : HEALTHY;
  }

  private static void warnOfStore(JsonNode readings, List<String> warnings) {
    long outboxSeconds = readings.path("outbox_oldest_age_seconds").asLong(0);
    if (outboxSeconds > STALLED_OUTBOX.toSeconds())
      warnings.add(
          "A message sent from SQL has waited %d s to be routed. See the view leto.outbox."
              .formatted(outboxSeconds));
    long snapshotSeconds = readings.path("oldest_snapshot_age_seconds").asLong(0);
    if (snapshotSeconds > OLD_SNAPSHOT.toSeconds())
      warnings.add(
          "A snapshot has kept PostgreSQL from freeing space for %d s. The log names its holder."
              .formatted(snapshotSeconds));
  }

  private static void warnOfOtherBrokers(ApiCaller api, List<String> warnings) {
    for (JsonNode member : api.get("/members")) {
      String name = member.path("name").asString();
      if (member.path("state").asString().equals("UNREACHABLE"))
        warnings.add("The member '%s' is unreachable. See 'leto cluster members'.".formatted(name));
    }
    for (JsonNode link : api.get("/links")) {
      String name = link.path("name").asString();
      if (!link.path("kind").asString().equals("MEMBER") && !link.path("connected").asBoolean())
        warnings.add("The bridge '%s' is down. See 'leto cluster links'.".formatted(name));
    }
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asString).toList();
  }
}
