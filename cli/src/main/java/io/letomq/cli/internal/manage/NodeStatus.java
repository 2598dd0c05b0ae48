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
    if (!role.equals("LIVE"))
      return new NodeStatus(
          name,
          role,
          node.path("liveNode").stringValue(null),
          node.path("liveConsole").stringValue(null),
          List.of(),
          null,
          warnings);
    JsonNode broker = api.get("/overview");
    warnings.addAll(storeWarnings(broker.at("/store/readings")));
    warnings.addAll(lostMembers(api.get("/members")));
    warnings.addAll(brokenBridges(api.get("/links")));
    return new NodeStatus(
        name,
        role,
        name,
        null,
        texts(broker.path("standbys")),
        storeHealth(node.path("ready").asBoolean(), broker.path("store")),
        warnings);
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

  private static List<String> storeWarnings(JsonNode readings) {
    List<String> warnings = new ArrayList<>();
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
    return warnings;
  }

  private static List<String> lostMembers(JsonNode members) {
    return members
        .valueStream()
        .filter(member -> member.path("state").asString().equals("UNREACHABLE"))
        .map(member -> member.path("name").asString())
        .map("The member '%s' is unreachable. See 'leto cluster members'."::formatted)
        .toList();
  }

  private static List<String> brokenBridges(JsonNode links) {
    return links
        .valueStream()
        .filter(link -> !link.path("kind").asString().equals("MEMBER"))
        .filter(bridge -> !bridge.path("connected").asBoolean())
        .map(bridge -> bridge.path("name").asString())
        .map("The bridge '%s' is down. See 'leto cluster links'."::formatted)
        .toList();
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asString).toList();
  }
}
