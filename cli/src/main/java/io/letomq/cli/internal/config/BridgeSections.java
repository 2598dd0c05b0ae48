package io.letomq.cli.internal.config;

import io.letomq.cluster.bridge.Bridge;
import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.LinkTlsSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.cluster.link.Route;
import io.letomq.core.plugin.GuardedTransformer;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The part of broker.yaml that names bridges. */
final class BridgeSections {
  private static final Setting<String> NAME =
      Setting.text(
          "name",
          "",
          "Its name. Duplicates are known by it, so rename only a bridge that is idle.");
  private static final Setting<String> QUEUE =
      Setting.text("queue-name", "", "The queue that it drains.");
  private static final Setting<String> ADDRESS =
      Setting.text("forwarding-address", "", "The address that the messages go to.");
  private static final Setting<String> URL =
      Setting.text(
          "url",
          "",
          "The other broker: amqp://host:port, or amqps:// for TLS. For an HA pair, a list of both.");
  private static final Setting<Bridge.Direction> DIRECTION =
      Setting.choice(
          "direction",
          Bridge.Direction.PUSH,
          "PUSH sends a queue of this broker to the other one. PULL fetches a queue of the other one.");
  private static final Setting<DivertRouting> ROUTING =
      Setting.choice(
          "routing-type",
          DivertRouting.STRIP,
          "The routing type that they get: STRIP (the address's), PASS (the one they had), ANYCAST or MULTICAST.");

  static final Section TLS =
      Section.mapping(
          "tls", "Trust and identity for amqps:// URLs.", Catalogue.of(LinkTlsSettings.class));

  static final Section BRIDGES =
      Section.list(
          "bridges",
          "Each moves a queue's messages between this broker and another, once and in order.",
          List.of(NAME, QUEUE, ADDRESS, URL),
          Stream.concat(
                  Stream.of(DIRECTION, EngineSections.FILTER, ROUTING),
                  Catalogue.of(LinkSettings.class).stream())
              .toList(),
          TLS,
          PluginSections.TRANSFORMER);

  private BridgeSections() {}

  static List<Bridge> read(Block root, Path folder) {
    return root.entries(BRIDGES).stream().map(entry -> bridge(entry, folder)).toList();
  }

  private static Bridge bridge(Block entry, Path folder) {
    // Not left to the setting, whose refusal would repeat a URL that may have a password in it.
    List<URI> urls = entry.at(URL.name(), () -> Remote.parseUrls(entry.get(URL)));
    Remote remote = new Remote(urls, entry.settings(), entry.child(TLS).settings(), folder);
    Transformer transformer = PluginSections.transformer(entry);
    Route route =
        new Route(
            entry.get(NAME),
            entry.get(QUEUE),
            EngineSections.filter(entry),
            entry.get(ADDRESS),
            entry.get(ROUTING),
            transformer == null ? null : new GuardedTransformer(transformer));
    Object source =
        List.of(
            entry.settings(), entry.contentOf(TLS), entry.contentOf(PluginSections.TRANSFORMER));
    return new Bridge(entry.get(DIRECTION), route, entry.checked(remote, Remote::validate), source);
  }
}
