package io.letomq.it.harness;

import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** What a broker under test is like. Start from {@link BrokerProcess#on}. */
public final class Setup {
  /** The hash has few rounds, so that logins cost the tests nothing. */
  public static final String USERS =
      """
      users:
        - name: admin
          password: pbkdf2-sha512:10:YS1zYWx0LWZvci10ZXN0cw==:cn++FGTcWbevnHHbvN/OYzjSft84XfLomH2XscUm58E=
          roles: [admin]
      """;

  private final Store store;
  TestDatabase database;
  String javaOptions = "-Xmx512m -XX:TieredStopAtLevel=1";
  boolean detectsLeaks = true;
  final Map<String, String> environment = new HashMap<>();
  private String yaml = "";
  private String acceptorKeys = "";
  private String moreAcceptors = "";
  private String storeKeys = "";
  private String haKeys = "";

  Setup(Store store, TestDatabase database) {
    this.store = store;
    this.database = database;
  }

  /** Adds top-level keys to broker.yaml: any but name, acceptors, http, store and ha. */
  public Setup yaml(String text) {
    yaml += text.indent(0);
    return this;
  }

  /** Adds keys, one a line, to the acceptor at {@link BrokerProcess#port()}. */
  public Setup acceptorKeys(String lines) {
    acceptorKeys += lines.indent(4);
    return this;
  }

  /** Adds an acceptor, written as {@code {name: tls, url: ...}}. */
  public Setup acceptor(String mapping) {
    moreAcceptors += "  - " + mapping.strip() + "\n";
    return this;
  }

  /** Adds keys, one a line, under {@code store}. */
  public Setup storeKeys(String lines) {
    storeKeys += lines.indent(2);
    return this;
  }

  /** Adds keys, one a line, under {@code ha}. */
  public Setup haKeys(String lines) {
    haKeys += lines.indent(2);
    return this;
  }

  public Setup sharedStore() {
    return haKeys("policy: shared-store");
  }

  public Setup environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public Setup heap(String size) {
    return javaOptions("-Xmx" + size);
  }

  public Setup javaOptions(String options) {
    javaOptions += " " + options;
    return this;
  }

  /** For benchmarks and tests of scale, since watching every buffer costs time and memory. */
  public Setup withoutLeakDetection() {
    detectsLeaks = false;
    return this;
  }

  /** Makes the instance without starting it. */
  public BrokerProcess create() throws IOException {
    if (store == Store.POSTGRES && database == null) database = TestPostgres.newDatabase();
    if (store == Store.MARIADB && database == null) database = TestMariaDb.newDatabase();
    BrokerProcess broker = new BrokerProcess(this);
    Path etc = Files.createDirectories(broker.instance().resolve("etc"));
    Files.createDirectories(broker.instance().resolve("data"));
    Files.writeString(etc.resolve("users.yaml"), USERS);
    Files.writeString(broker.configFile(), configuration(broker));
    return broker;
  }

  /** Makes the instance, and returns once its broker takes connections. */
  public BrokerProcess start() throws IOException {
    BrokerProcess broker = create();
    try {
      return broker.start();
    } catch (RuntimeException | AssertionError e) {
      broker.close();
      throw e;
    }
  }

  private String configuration(BrokerProcess broker) {
    return "name: node-%1$d\nacceptors:\n  - name: all\n    url: tcp://127.0.0.1:%1$d\n"
            .formatted(broker.port())
        + acceptorKeys
        + moreAcceptors
        + "http:\n  bind: 127.0.0.1:%d\n".formatted(broker.httpPort())
        + "store:\n"
        + storeChoice().indent(2)
        + storeKeys
        + "ha:\n"
        + haKeys
        + yaml;
  }

  private String storeChoice() {
    return switch (store) {
      case JOURNAL, NONE -> "type: " + store.name().toLowerCase(Locale.ROOT);
      case H2 -> "type: jdbc";
      case POSTGRES, MARIADB ->
          "type: jdbc\nurl: '%s'\nuser: %s\npassword: %s"
              .formatted(database.url(), database.user(), database.password());
    };
  }
}
