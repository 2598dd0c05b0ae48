package io.letomq.cli.internal.artemis;

import io.letomq.jdbc.JdbcStoreProvider;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Converts the choice of store and, where Leto can do the same, the HA policy. */
record StoreConverter(MaskedPasswords passwords, Report report) {
  /** Those of a pool that say nothing of where or how safely it connects. */
  private static final Pattern POOL_TUNING =
      Pattern.compile(
          "(?i)driverClassName|(max|min|initial|test|validation|pool|timeBetween).*|.*Timeout");

  /**
   * @param chosen keys from the command line, which replace Artemis's store
   */
  void convert(XmlElement core, Keys root, Map<String, String> chosen) {
    Map<String, String> keys = new LinkedHashMap<>(Map.of("type", "journal"));
    boolean persistent = core.takeFlag("persistence-enabled", true);
    if (chosen.containsKey("type"))
      core.children("store").forEach(store -> store.omit("The command line chose the store."));
    else if (!persistent) keys.put("type", "none");
    else core.entries("store", "database-store").forEach(store -> keys.putAll(database(store)));
    keys.putAll(chosen);
    Keys store = root.child("store");
    keys.forEach(store::put);
    if ("journal".equals(keys.get("type"))) {
      if (!core.take("journal-directory").orElse("data/journal").matches("(\\./)?data/journal"))
        report.omitted(
            core.path() + " journal-directory",
            "Leto's journal is in its own instance. If that is not on the disk that you chose for messages, set store.directory to a new folder there.");
      for (String key : List.of("journal-type", "journal-file-size")) {
        core.take(key).ifPresent(text -> store.carry(key, text, core));
      }
    }
    if (JdbcStoreProvider.isServerUrl(keys.getOrDefault("url", ""))) {
      for (XmlElement shared : core.entries("ha-policy", "shared-store")) {
        root.child("ha").put("policy", "shared-store");
        shared.omit(
            "Leto's nodes share the store as equals, so only ha.policy is set. Mark one as ha.preferred to fail back.");
      }
    }
  }

  private Map<String, String> database(XmlElement database) {
    Map<String, String> pool = new HashMap<>();
    for (XmlElement property : database.entries("data-source-properties", "data-source-property")) {
      String key = property.require("key");
      String usual = Map.of("jdbcUrl", "url", "username", "user").getOrDefault(key, key);
      if (Set.of("url", "user", "password").contains(usual))
        pool.put(usual, property.take("value").orElse(""));
      else if (POOL_TUNING.matcher(key).matches()) property.omitAsTuning();
      else
        property.omit(
            "Leto has a pool of its own. If the database needs %s, as for TLS, write it into store.url."
                .formatted(key));
    }
    String url = database.take("jdbc-connection-url").orElse(pool.getOrDefault("url", ""));
    if (!JdbcStoreProvider.isServerUrl(url)) {
      database.omit(
          "Of Artemis's databases Leto runs on PostgreSQL, MySQL and MariaDB, so this instance has a journal. Name one of those with --jdbc-url.");
      return Map.of();
    }
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put("type", "jdbc");
    keys.put(
        "url",
        MySqlUrls.inLeto(url, database.take("message-table-name").orElse("messages"), report));
    for (String key : List.of("user", "password")) {
      String text = database.take("jdbc-" + key).orElse(pool.getOrDefault(key, ""));
      if (text.isEmpty()) continue;
      Optional<String> plain = passwords.inConfiguration(text);
      if (plain.isPresent()) keys.put(key, plain.get());
      else
        report.omitted(
            database.path() + " jdbc-" + key,
            "It is masked with a codec or key of your own. Write it under store.");
    }
    report.note(
        "Leto keeps tables of its own, and never reads Artemis's. Bring the messages over with 'leto data import'.");
    return keys;
  }
}
