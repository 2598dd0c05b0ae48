package io.letomq.it.bridge;

import io.letomq.embedded.Leto;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.it.transport.Identity;
import io.letomq.testkit.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rights follow a user who is a bridge, and one who logged in with a certificate. */
class RevokedBridgeTest {
  private static final String HEADQUARTERS =
      """
      acceptors:
        - {url: 'tcp://127.0.0.1:0'}
        - {url: 'tcp://127.0.0.1:%d', tls: {certificate: branch.crt, key: branch.key, client-ca: ca.crt}}
      address-settings: [{match: '#', max-delivery-attempts: 1}]
      """;
  private static final String BRANCH =
      """
      address-settings: [{match: '#', max-delivery-attempts: 1}]
      bridges:
        - {name: up, queue-name: up, forwarding-address: in, %1$s}
        - {name: down, queue-name: down, forwarding-address: in, direction: PULL, %1$s}
      """;

  @Test
  void aBridgeStopsWithItsUserAndLosesNothing(@TempDir Path folder) throws Exception {
    Identity authority = Identity.of("authority", null);
    Identity identity = Identity.of("branch", authority);
    for (String name : List.of("hq", "branch")) {
      Path files = Files.createDirectories(folder.resolve(name));
      Identity.pem(files.resolve("ca.crt"), authority.certificate());
      Identity.pem(files.resolve("branch.crt"), identity.certificate());
      Identity.pem(files.resolve("branch.key"), identity.key());
    }
    int port = Ports.free();
    String login =
        "url: 'amqps://127.0.0.1:%d', retry-interval: 50ms, max-retry-interval: 200ms,"
                .formatted(port)
            + " tls: {ca: ca.crt, certificate: branch.crt, key: branch.key}";
    Path users = folder.resolve("hq/etc/users.yaml");
    String withBranch =
        Setup.USERS
            + Setup.USERS
                .replace("users:", "")
                .replace("name: " + BrokerProcess.USER, "name: branch");

    try (Leto hqBroker = Embedded.start(folder.resolve("hq"), HEADQUARTERS.formatted(port));
        Leto branchBroker = Embedded.start(folder.resolve("branch"), BRANCH.formatted(login))) {
      Site hq = new Site(hqBroker.port());
      Site branch = new Site(branchBroker.port());
      Files.writeString(users, withBranch);
      branch.send("up", List.of("before"));
      hq.send("down", List.of("before"));
      hq.expect("in", List.of("before"));
      branch.expect("in", List.of("before"));

      Files.writeString(users, Setup.USERS);
      Wait.until("both to end", () -> hq.consumers("down") + branch.consumers("up") == 0);
      branch.send("up", List.of("meanwhile"));
      hq.send("down", List.of("meanwhile"));
      hq.expect("in", List.of());
      branch.expect("in", List.of());

      Files.writeString(users, withBranch);
      hq.expect("in", List.of("meanwhile"));
      branch.expect("in", List.of("meanwhile"));
    }
  }
}
