package io.letomq.cli.internal.artemis;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Why Leto has no counterpart to one of Artemis's settings. */
final class Reasons {
  private record Reason(Pattern names, String text) {
    Reason(String names, String text) {
      this(Pattern.compile(names), text);
    }
  }

  /** Of Artemis's files, journal, paging, tables, sockets, threads and statistics. */
  private static final Pattern TUNING =
      Pattern.compile(
          ".*-directory|create-.*-dir|journal-.*|.*page.*|.*paging.*|large-message-sync|max-redelivery-records|disk-scan-period|jdbc-.*|.*-table-name"
              + "|tcp.*|useEpoll|useKQueue|.*Threads|.*thread-pool.*|batchDelay|directDeliver|.*MinLargeMessageSize|amqpDuplicateDetection"
              + "|message-counter-.*|management-message-attribute-size-limit|management-browse-page-size"
              + "|use-duplicate-detection|check-period|connection-ttl|call-timeout|call-failover-timeout|(confirmation|producer)-window-size|min-large-message-size|notification-(interval|attempts)"
              + "|async-connection-execution-enabled|server-dump-interval|memory-(measure-interval|warning-threshold)|log-.*|perf-blast-pages|run-sync-speed-test");

  private static final List<Reason> KNOWN =
      List.of(
          new Reason(
              "page-(limit|full).*|global-max-messages|max-size-bytes-reject-threshold|disk-full-policy",
              "Leto has no such limit. Bound a queue with max-size-bytes, max-size-messages and address-full-policy."),
          new Reason(
              "journal-retention.*",
              "To keep messages for a replay, give their addresses a history."),
          new Reason(
              "supportAdvisory|suppressInternalManagementObjects",
              "Leto sends only the advisories of temporary destinations, and keeps no address for them."),
          new Reason(
              "openwire.*|.*[mM]axInactivityDuration.*|useKeepAlive",
              "Leto sizes its OpenWire buffers itself, and keeps to each client's maxInactivityDuration."),
          new Reason(
              "jmx-.*|metrics|enable-metrics",
              "Leto has no JMX. Its metrics are at /metrics, and it is managed at /api."),
          new Reason(
              "ha-policy|network-check-.*",
              "Leto's nodes fail over through a shared SQL store: see docs/high-availability.md."),
          new Reason(
              "discovery-groups|broadcast-groups",
              "Only a cluster with static connectors is converted. For discovery, see docs/clustering.md."),
          new Reason(
              "cluster-(user|password)", "No cluster was carried over, so it lets nobody in."),
          new Reason(
              "grouping-handler",
              "In a cluster of Leto every group has an arbiter, with no setting."),
          new Reason(
              "federations|broker-connections",
              "Nothing flows over them now. Put a bridge in the place of each: see docs/bridges.md."),
          new Reason(
              "ha|.*connect-attempts.*|failover-on-server-shutdown",
              "A link tries its URLs in turn for ever."),
          new Reason(
              ".*-plugins?|.*-interceptors|transformer.*|password-codec",
              "Artemis's classes cannot run in Leto, so what they did no longer happens. Port them: see docs/operations.md."));

  private Reasons() {}

  /** Reports a setting that nothing took, which stands at {@code what}. */
  static void report(Report report, String what, String settingName) {
    Optional<String> reason =
        KNOWN.stream()
            .filter(known -> known.names().matcher(settingName).matches())
            .map(Reason::text)
            .findFirst();
    if (reason.isEmpty() && TUNING.matcher(settingName).matches()) report.tuning(settingName);
    else
      report.omitted(
          what, reason.orElse("Leto has no such setting. See whether you depend on it."));
  }
}
