package io.letomq.it.security;

import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import io.letomq.it.harness.Wait;
import io.letomq.it.transport.Identity;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debian's OpenLDAP on loopback. Its certificate names 127.0.0.1, and not localhost. */
final class Slapd implements AutoCloseable {
  static final String ROOT = "dc=example,dc=org";
  static final String SEARCHER = "cn=leto," + ROOT;
  static final String SEARCHERS_PASSWORD = "search-secret";

  final int port = Ports.free();
  final int tlsPort = Ports.free();
  final Path ca;
  private final Scratch folder = new Scratch("slapd");
  private Process process;

  Slapd() throws Exception {
    Identity authority = Identity.of("authority", null);
    Identity server = Identity.of("directory", authority);
    ca = Identity.pem(folder.resolve("ca.pem"), authority.certificate());
    // As Active Directory does, it takes a bind with an empty password for an anonymous one.
    Files.writeString(
        folder.resolve("slapd.conf"),
        """
        include /etc/ldap/schema/core.schema
        include /etc/ldap/schema/cosine.schema
        include /etc/ldap/schema/inetorgperson.schema
        modulepath /usr/lib/ldap
        moduleload back_mdb
        allow bind_anon_dn
        TLSCertificateFile %s
        TLSCertificateKeyFile %s
        database mdb
        suffix "%s"
        rootdn "%s"
        rootpw %s
        directory %s
        """
            .formatted(
                Identity.pem(folder.resolve("server.pem"), server.certificate()),
                Identity.pem(folder.resolve("server.key"), server.key()),
                ROOT,
                SEARCHER,
                SEARCHERS_PASSWORD,
                Files.createDirectory(folder.resolve("data"))));
    start();
    add(ROOT, "objectClass: domain", "dc: example");
    add("ou=people," + ROOT, "objectClass: organizationalUnit", "ou: people");
    add("ou=groups," + ROOT, "objectClass: organizationalUnit", "ou: groups");
  }

  static String groupDn(String name) {
    return "cn=" + name + ",ou=groups," + ROOT;
  }

  /** Its password is its name and "-pw". Returns its DN. */
  String addUser(String name, String... more) throws Exception {
    String dn = "cn=Person " + name + ",ou=people," + ROOT;
    add(
        dn,
        "objectClass: inetOrgPerson",
        "cn: Person " + name,
        "sn: Person",
        "uid: " + name,
        "userPassword: " + name + "-pw",
        String.join("\n", more));
    return dn;
  }

  String addGroup(String name, String... members) throws Exception {
    add(
        groupDn(name),
        "objectClass: groupOfNames",
        "cn: " + name,
        "member: " + String.join("\nmember: ", members));
    return groupDn(name);
  }

  LDAPConnection connect() throws LDAPException {
    return new LDAPConnection("127.0.0.1", port, SEARCHER, SEARCHERS_PASSWORD);
  }

  void start() throws Exception {
    Path output = folder.resolve("output");
    process =
        new ProcessBuilder(
                "/usr/sbin/slapd",
                "-d",
                "none",
                "-f",
                folder.resolve("slapd.conf").toString(),
                "-h",
                "ldap://127.0.0.1:%d ldaps://127.0.0.1:%d".formatted(port, tlsPort))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    Wait.until(
        "slapd's port",
        () -> {
          if (!process.isAlive()) throw new IllegalStateException(Files.readString(output));
          return Ports.listening(port);
        });
  }

  void stop() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    stop();
    folder.close();
  }

  private void add(String dn, String... lines) throws Exception {
    try (LDAPConnection directory = connect()) {
      directory.add(("dn: " + dn + "\n" + String.join("\n", lines)).split("\n"));
    }
  }
}
