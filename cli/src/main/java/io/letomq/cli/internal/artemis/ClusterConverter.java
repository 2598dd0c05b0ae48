package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.users.Account;
import io.letomq.cli.internal.users.PasswordHash;
import io.letomq.core.security.User;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Converts a cluster connection that lists its members' connectors. */
record ClusterConverter(
    XmlElement core, Connectors connectors, AcceptorConverter acceptors, Report report) {
  private static final String CLUSTER = "cluster";
  private static final String STOCK_USER = "ACTIVEMQ.CLUSTER.ADMIN.USER";
  private static final String STOCK_PASSWORD = "CHANGE ME!!";

  /** After the acceptors. Returns the account that members log in with, if there is a cluster. */
  Optional<Account> convert(Keys root) {
    Optional<Account> account = Optional.empty();
    for (XmlElement connection : core.entries("cluster-connections", "cluster-connection")) {
      if (account.isPresent()) {
        connection.omit("A broker is in one cluster, so only the first was carried over.");
        continue;
      }
      try {
        account = Optional.of(convertOne(connection, root));
      } catch (IllegalArgumentException refusal) {
        root.remove(CLUSTER);
        connection.omit(
            refusal.getMessage() + " Until then this broker is alone: see docs/clustering.md.");
      }
    }
    return account;
  }

  private Account convertOne(XmlElement connection, Keys root) {
    if (!connection.take("address").orElse("").matches("(jms)?"))
      throw new IllegalArgumentException(
          "It shares only some addresses, and a cluster of Leto shares all. Add it by hand if it may.");
    if (connection.has("discovery-group-ref"))
      throw new IllegalArgumentException("It finds its members by discovery. Add it by hand.");
    Keys cluster = root.child(CLUSTER);
    // One that lists nobody waits to be called.
    if (!connection.entries("static-connectors", "connector-ref").isEmpty())
      cluster.putNames("members", connectors.urlsOf(connection, cluster, acceptors.portOffset()));
    String ownAddress = connectors.addressOf(connection.require("connector-ref"));
    String user = core.take("cluster-user").orElse(STOCK_USER);
    String password = password();
    acceptors.advertise(ownAddress, root);

    cluster.put("user", user).put("password", password).carry(connection);
    connection.children("static-connectors").forEach(cluster::carry);
    if (connection.takeFlag("forward-when-no-consumers", false))
      cluster.put("message-load-balancing", "STRICT");
    report.note(
        "The cluster now has Leto brokers only, and they speak AMQP to each other. Move all of its members together.");
    return new Account(user, PasswordHash.of(password), List.of(User.ADMIN_ROLE));
  }

  private String password() {
    String password = core.take("cluster-password").map(acceptors.passwords()::require).orElse("");
    if (!password.isEmpty() && !password.equals(STOCK_PASSWORD)) return password;
    report.note(
        "The cluster had Artemis's stock password, which everybody knows, so this member got a random one."
            + " Choose one for all members, and set it as cluster.password and with 'leto user reset'.");
    return UUID.randomUUID().toString();
  }
}
