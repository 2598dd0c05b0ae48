package io.letomq.it.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import com.unboundid.ldap.listener.interceptor.InMemoryInterceptedSearchRequest;
import com.unboundid.ldap.listener.interceptor.InMemoryOperationInterceptor;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.Modification;
import com.unboundid.ldap.sdk.ModificationType;
import io.letomq.cli.internal.artemis.Conversion;
import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.ldap.LdapLogins;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Abstained;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginAnswer.Unavailable;
import io.letomq.core.security.User;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.Ports;
import jakarta.jms.JMSSecurityRuntimeException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logins against OpenLDAP. */
class LdapTest {
  private static final User ANN = new User("ann", Set.of("clerks", "staff", "everyone"));
  private static Slapd slapd;

  private final List<LdapLogins> sources = new ArrayList<>();

  @BeforeAll
  static void fill() throws Exception {
    slapd = new Slapd();
    String ann = slapd.addUser("ann", "seeAlso: " + Slapd.groupDn("listed"));
    String clerks = slapd.addGroup("clerks", ann, Slapd.groupDn("everyone"));
    slapd.addGroup("everyone", slapd.addGroup("staff", clerks));
    slapd.addGroup("odd", slapd.addUser("o(d*d){1}$1"));
    slapd.addUser("local");
    slapd.addUser("one", "uid: twin", "userPassword: twin-pw");
    slapd.addUser("other", "uid: twin", "userPassword: twin-pw");
  }

  @AfterAll
  static void stop() {
    slapd.close();
  }

  @AfterEach
  void closeSources() {
    sources.forEach(LdapLogins::close);
  }

  @Test
  void groupsAreRolesAtAnyDepthEvenInACircle() {
    assertThat(user(source(plain()), "ANN ", "ann-pw")).isEqualTo(ANN);
    assertThat(
            user(
                    source(plain() + ", expand-roles: false, user-role-name: seeAlso"),
                    "ann",
                    "ann-pw")
                .roles())
        .containsExactlyInAnyOrder("clerks", "listed");
  }

  @Test
  void aNameStaysTextAndOnlyTheRightPasswordLogsIn() {
    LdapLogins source = source(plain());
    assertThat(user(source, "o(d*d){1}$1", "o(d*d){1}$1-pw").roles()).containsExactly("odd");
    assertThat(user(source, "ann", "ann-pw")).isEqualTo(ANN);
    for (String name : List.of("a*", "*", "ann)(uid=*", "\\61nn", "ann\0", "", "a".repeat(300)))
      assertThat(logIn(source, name, "ann-pw")).as(name).isEqualTo(new Abstained());
    for (String password : List.of("", "\0", "wrong", "ann-pw "))
      assertThat(logIn(source, "ann", password)).isEqualTo(new Abstained());
    assertThat(logIn(source, "twin", "twin-pw")).isEqualTo(new Abstained());
    assertThat(logIn(source, "LOCAL", "local-pw")).isEqualTo(new Abstained());
  }

  @Test
  void tlsNeedsATrustedCertificateWithTheServersName() {
    for (String url :
        List.of(
            "urls: 'ldaps://%s:" + slapd.tlsPort + "'",
            "start-tls: true, urls: 'ldap://%s:" + slapd.port + "'")) {
      String ca = ", timeout: 8s, ca: " + slapd.ca;
      assertThat(user(source(url.formatted("127.0.0.1") + ca), "ann", "ann-pw")).isEqualTo(ANN);
      assertThat(reason(source(url.formatted("localhost") + ca))).contains("matching localhost");
      assertThat(reason(source(url.formatted("127.0.0.1")))).contains("PKIX");
    }
  }

  @Test
  void serversThatRefuseOrHangArePassedBy() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String urls =
          "timeout: 1s, urls: ['ldaps://127.0.0.1:%d', 'ldap://127.0.0.1:%d', 'ldap://127.0.0.1:%d']"
              .formatted(Ports.free(), silent.getLocalPort(), slapd.port);
      assertThat(user(source(urls), "ann", "ann-pw")).isEqualTo(ANN);
    }
  }

  @Test
  void theReasonForALateSearchQuotesNoName() throws Exception {
    var released = new CompletableFuture<Boolean>();
    var config = new InMemoryDirectoryServerConfig(Slapd.ROOT);
    config.setListenerConfigs(
        InMemoryListenerConfig.createLDAPConfig("slow", InetAddress.getLoopbackAddress(), 0, null));
    config.addInMemoryOperationInterceptor(
        new InMemoryOperationInterceptor() {
          @Override
          public void processSearchRequest(InMemoryInterceptedSearchRequest request) {
            released.join();
          }
        });
    var slow = new InMemoryDirectoryServer(config);
    slow.startListening();
    try {
      assertThat(
              reason(
                  source("timeout: 500ms, urls: 'ldap://127.0.0.1:" + slow.getListenPort() + "'")))
          .doesNotContain("=ann");
    } finally {
      released.complete(true);
      slow.shutDown(true);
    }
  }

  @Test
  void aWrongPasswordOfTheSearcherIsNotBlamedOnTheClient() {
    assertThat(
            reason(source(plain() + ", bind-dn: '" + Slapd.SEARCHER + "', bind-password: stale")))
        .contains("invalid credentials")
        .doesNotContain("stale");
  }

  @Test
  void aLoginIsCachedBrieflyAndARenewalFollowsTheDirectory() throws Exception {
    String bob = slapd.addUser("bob");
    LdapLogins patient = source(plain() + ", cache-time: 1h");
    LdapLogins brief = source(plain() + ", cache-time: 100ms");
    Accepted login = (Accepted) logIn(patient, "bob", "bob-pw");
    assertThat(logIn(brief, "bob", "bob-pw")).isInstanceOf(Accepted.class);
    try (LDAPConnection directory = slapd.connect()) {
      directory.modify(bob, new Modification(ModificationType.REPLACE, "userPassword", "new"));
      slapd.addGroup("late", bob);
      assertThat(logIn(patient, "bob", "bob-pw"))
          .isEqualTo(new Accepted(login.user(), patient, login.credentials(), Accepted.BRIEFLY));
      Wait.until("the cache's end", () -> logIn(brief, "bob", "bob-pw").equals(new Abstained()));
      assertThat(((Accepted) patient.renew(login).join()).user().roles()).containsExactly("late");
      directory.delete(bob);
    }
    assertThat(patient.renew(login).join()).isEqualTo(new Abstained());
    assertThat(patient.lookUp(login.user())).isEmpty();
  }

  @Test
  void mistakesInTheSettingsAreNamed() {
    Map.of(
            "urls: ''",
            "needs urls",
            "urls: 'http://directory'",
            "ldaps://HOST:PORT",
            plain() + ", user-filter: '(uid={0}'",
            "an LDAP filter",
            plain() + ", user-filter: '(uid=ann)'",
            "needs {0}",
            plain() + ", bind-dn: 'cn=leto'",
            "bind-password",
            plain() + ", ca: nowhere.pem",
            "nowhere.pem")
        .forEach((keys, text) -> assertThatThrownBy(() -> source(keys)).hasMessageContaining(text));
  }

  @Test
  void artemissModuleIsConvertedAndItsAdminGroupGainsNothing(@TempDir Path artemis)
      throws Exception {
    slapd.addGroup("outer", slapd.addGroup("admin", slapd.addUser("cy")));
    Path etc = Files.createDirectory(artemis.resolve("etc"));
    Files.writeString(etc.resolve("broker.xml"), "<configuration><core/></configuration>");
    Files.writeString(
        etc.resolve("login.config"),
        """
        activemq {
          org.apache.activemq.artemis.spi.core.security.jaas.LDAPLoginModule required
            initialContextFactory=com.sun.jndi.ldap.LdapCtxFactory authentication=simple
            connectionURL="ldap://127.0.0.1:%d/ROOT ldap://127.0.0.1:%d/ROOT"
            connectionUsername="%s" connectionPassword="%s" readTimeout=5000 referral=follow
            userBase="ou=people" userSearchMatching="(uid={0})"
            roleBase="ou=groups" roleName=cn roleSearchMatching="(member={0})";
        };
        """
            .replace("ROOT", Slapd.ROOT)
            .formatted(Ports.free(), slapd.port, Slapd.SEARCHER, Slapd.SEARCHERS_PASSWORD));
    Conversion result = Conversion.of(artemis, 0, Map.of(), false, Map.of());
    assertThat(user(sourceOf(result.brokerYaml()), "cy", "cy-pw").roles())
        .containsExactly("artemis-admin");
    assertThat(result.report().lines().filter(line -> line.contains("login.config")))
        .singleElement()
        .asString()
        .endsWith("referral");
    assertThat(result.report()).contains("in the clear").doesNotContain(Slapd.SEARCHERS_PASSWORD);
  }

  @Test
  void theManualsBrokerOutlivesItsDirectoryAndDropsARemovedUser(@TempDir Path folder)
      throws Exception {
    String dee = slapd.addUser("dee");
    slapd.addGroup("operators", dee, slapd.addUser("eve"));
    String yaml =
        Recipe.with("ldap:")
            .replace("directory:636", "127.0.0.1:" + slapd.tlsPort)
            .replace("etc/directory-ca.pem", slapd.ca + "\n    cache-time: 1s\n    timeout: 8s")
            .replace("${LDAP_PASSWORD}", Slapd.SEARCHERS_PASSWORD);
    try (BrokerProcess broker =
            BrokerProcess.on(Store.NONE)
                .yaml(yaml)
                .javaOptions("-Xlog:class+load:file=" + folder.resolve("classes"))
                .start();
        RawStomp open = RawStomp.connect(broker.port(), "login:dee", "passcode:dee-pw")) {
      assertThatThrownBy(
              () -> Client.AMQP.factory(broker.port(), "").createContext("eve", "wrong").start())
          .isInstanceOf(JMSSecurityRuntimeException.class);
      slapd.stop();
      try {
        broker.awaitOutput("User 'dee' keeps its rights");
        open.send("orders", "while it is down");
        RawStomp.connect(broker.port()).close();
        try (RawStomp late = new RawStomp(broker.port())) {
          assertThat(
                  late.offerLogin("login:eve", "passcode:eve-pw").expectError().header("message"))
              .contains("could not be checked");
        }
      } finally {
        slapd.start();
      }
      RawStomp.connect(broker.port(), "login:eve", "passcode:eve-pw").close();
      try (LDAPConnection directory = slapd.connect()) {
        directory.delete(dee);
      }
      assertThat(open.expectError().header("message")).contains("no longer valid");
      assertThat(broker.output()).doesNotContain("-pw", Slapd.SEARCHERS_PASSWORD);
      assertThat(folder.resolve("classes"))
          .content()
          .contains("com.unboundid")
          .doesNotContain("com.nimbusds");
    }
  }

  @Test
  void theManualsFiltersForActiveDirectoryAreValid() throws Exception {
    String keys = plain() + "\nuser-base: " + Slapd.ROOT + "\n" + Recipe.with("sAMAccountName");
    assertThat(logIn(sourceOf("security:\n  ldap:\n" + keys.indent(4)), "ann", "ann-pw"))
        .isEqualTo(new Abstained());
  }

  private static String plain() {
    return "urls: 'ldap://127.0.0.1:" + slapd.port + "'";
  }

  private LdapLogins source(String keys) {
    return sourceOf(
        "security: {ldap: {user-base: '%1$s', role-base: 'ou=groups,%1$s', %2$s}}"
            .formatted(Slapd.ROOT, keys));
  }

  private LdapLogins sourceOf(String yaml) {
    Configuration config = Configuration.read("test", yaml.getBytes(UTF_8), Path.of(""), Map.of());
    LdapLogins source = new LdapLogins(config.ldap().orElseThrow(), "local"::equals);
    sources.add(source);
    return source;
  }

  private static LoginAnswer logIn(LdapLogins source, String name, String password) {
    return source.logIn(new Credentials.Password(name, password), "127.0.0.1").join();
  }

  private static User user(LdapLogins source, String name, String password) {
    LoginAnswer answer = logIn(source, name, password);
    assertThat(answer).isInstanceOf(Accepted.class);
    return ((Accepted) answer).user();
  }

  private static String reason(LdapLogins source) {
    return ((Unavailable) logIn(source, "ann", "ann-pw")).reason();
  }
}
