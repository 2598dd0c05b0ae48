package io.letomq.cli.internal.artemis;

import java.util.List;
import java.util.regex.Pattern;

/** Why Leto has no counterpart to one of Artemis's settings. */
final class Reasons {
  private record Reason(Pattern names, String text) {
    Reason(String names, String text) {
      this(Pattern.compile(names), text);
    }
  }

  private static final List<Reason> KNOWN =
      List.of(
          new Reason(
              "page-(limit|full).*|global-max-messages|max-size-bytes-reject-threshold|disk-full-policy",
              "Leto has no such limit. Bound a queue with max-size-bytes, max-size-messages and address-full-policy."),
          new Reason("journal-(datasync|sync-.*)", "Leto always syncs before it confirms."),
          new Reason(
              ".*-directory|create-.*-dir",
              "Leto keeps everything in one store. Move the data with 'leto data import'."),
          new Reason(
              "journal-.*|.*page.*|.*paging.*|large-message-sync|max-redelivery-records|disk-scan-period|jdbc-.*|.*-table-name",
              "It tunes Artemis's journal, paging or tables, which Leto does not have."),
          new Reason(
              "tcp.*|useEpoll|useKQueue|.*Threads|.*thread-pool.*|batchDelay|directDeliver|.*MinLargeMessageSize|amqpDuplicateDetection",
              "Leto sizes its sockets, threads and large messages itself, and always detects duplicates."),
          new Reason(
              "supportAdvisory|suppressInternalManagementObjects|openwire.*",
              "Leto does not speak OpenWire."),
          new Reason(
              "jmx-.*|message-counter-.*|metrics|enable-metrics|management-.*",
              "Leto has no JMX. Its metrics are at /metrics, and it is managed at /api."),
          new Reason(
              "ha-policy|network-check-.*",
              "Leto's nodes fail over through a shared PostgreSQL store: see docs/high-availability.md."),
          new Reason(
              "cluster-.*|connectors|discovery-groups|broadcast-groups|grouping-handler|federations|broker-connections",
              "Of the links between brokers only bridges are converted, since Leto and Artemis form no cluster."),
          new Reason(
              "ha|use-duplicate-detection|.*connect-attempts.*|failover-on-server-shutdown",
              "A bridge always detects duplicates, and tries its URLs in turn for ever."),
          new Reason(
              ".*-plugins?|.*-interceptors|transformer.*|password-codec",
              "Artemis's classes cannot run in Leto."),
          new Reason("jms", "This is the form of Artemis 1. Write the queues under addresses."));

  private Reasons() {}

  static String of(String settingName) {
    return KNOWN.stream()
        .filter(reason -> reason.names().matcher(settingName).matches())
        .map(Reason::text)
        .findFirst()
        .orElse("Leto has no such setting.");
  }
}
