package io.letomq.cli.internal.artemis;

import io.letomq.jdbc.JdbcStoreProvider;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Converts the choice of store and, where Leto can do the same, the HA policy. */
final class StoreConverter {
  private final MaskedPasswords passwords;
  private final Report report;

  StoreConverter(MaskedPasswords passwords, Report report) {
    this.passwords = passwords;
    this.report = report;
  }

  /**
   * @param chosen keys from the command line, which replace Artemis's store
   */
  void convert(XmlElement core, Keys root, Map<String, String> chosen) {
    Map<String, String> keys = new LinkedHashMap<>(Map.of("type", "journal"));
    boolean persistent = core.takeFlag("persistence-enabled", true);
    if (!chosen.containsKey("type")) {
      if (!persistent) keys.put("type", "none");
      else
        core.entries("store", "database-store")
            .forEach(database -> keys.putAll(database(database)));
    } else
      core.children("store")
          .forEach(store -> store.omit(report, "The command line chose the store."));
    keys.putAll(chosen);
    Keys store = root.child("store");
    keys.forEach(store::put);
    if ("journal".equals(keys.get("type"))) {
      for (String key : List.of("journal-type", "journal-file-size")) {
        core.take(key).ifPresent(text -> store.carry(key, text, core.path() + " " + key));
      }
    }
    if (JdbcStoreProvider.isServerUrl(keys.getOrDefault("url", ""))) {
      for (XmlElement shared : core.entries("ha-policy", "shared-store")) {
        root.child("ha").put("policy", "shared-store");
        shared.omit(
            report,
            "Leto's nodes share the store as equals, so only ha.policy is set. Mark one as ha.preferred to fail back.");
      }
    }
  }

  private Map<String, String> database(XmlElement database) {
    Map<String, String> pool = new HashMap<>();
    for (XmlElement property : database.entries("data-source-properties", "data-source-property")) {
      String key = property.require("key");
      if (Set.of("url", "username", "password").contains(key))
        pool.put(key, property.take("value").orElse(""));
      else property.omitAsTuning(report);
    }
    String url = database.take("jdbc-connection-url").orElse(pool.getOrDefault("url", ""));
    if (!JdbcStoreProvider.isServerUrl(url)) {
      database.omit(
          report,
          "Of Artemis's databases Leto runs on PostgreSQL, MySQL and MariaDB, so this instance has a journal. Name one of those with --jdbc-url.");
      return Map.of();
    }
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put("type", "jdbc");
    keys.put("url", url);
    for (String key : List.of("user", "password")) {
      String text =
          database
              .take("jdbc-" + key)
              .orElse(pool.getOrDefault(key.equals("user") ? "username" : key, ""));
      if (text.isEmpty()) continue;
      passwords
          .inConfiguration(text)
          .ifPresentOrElse(
              plain -> keys.put(key, plain),
              () ->
                  report.omitted(
                      database.path() + " jdbc-" + key,
                      "It is masked with a codec or key of your own. Write it under store."));
    }
    report.note(
        "Leto keeps tables of its own in the same database, and never reads Artemis's. Bring the messages over with 'leto data import'.");
    return keys;
  }
}
