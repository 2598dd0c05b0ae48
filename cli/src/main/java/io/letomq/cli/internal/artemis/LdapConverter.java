package io.letomq.cli.internal.artemis;

import static io.letomq.cli.internal.ldap.LdapSettings.BIND_DN;
import static io.letomq.cli.internal.ldap.LdapSettings.BIND_PASSWORD;
import static io.letomq.cli.internal.ldap.LdapSettings.EXPAND_FILTER;
import static io.letomq.cli.internal.ldap.LdapSettings.EXPAND_ROLES;
import static io.letomq.cli.internal.ldap.LdapSettings.ROLE_BASE;
import static io.letomq.cli.internal.ldap.LdapSettings.ROLE_FILTER;
import static io.letomq.cli.internal.ldap.LdapSettings.ROLE_NAME;
import static io.letomq.cli.internal.ldap.LdapSettings.ROLE_SUBTREE;
import static io.letomq.cli.internal.ldap.LdapSettings.START_TLS;
import static io.letomq.cli.internal.ldap.LdapSettings.TIMEOUT;
import static io.letomq.cli.internal.ldap.LdapSettings.URLS;
import static io.letomq.cli.internal.ldap.LdapSettings.USER_BASE;
import static io.letomq.cli.internal.ldap.LdapSettings.USER_FILTER;
import static io.letomq.cli.internal.ldap.LdapSettings.USER_ROLE_NAME;
import static io.letomq.cli.internal.ldap.LdapSettings.USER_SUBTREE;
import static java.util.stream.Collectors.joining;

import io.letomq.cli.internal.ldap.LdapSettings;
import io.letomq.core.security.User;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Turns an LDAPLoginModule into {@code security.ldap}. Artemis's defaults are written out. */
final class LdapConverter {
  /** They ask for what Leto does anyway, or for nothing. */
  private static final Set<String> NEEDLESS =
      Set.of("debug", "initialContextFactory", "ignorePartialResultException", "noCacheExceptions");

  private final LoginModule module;
  private final ArtemisFolder folder;
  private final Set<String> carried = new HashSet<>(NEEDLESS);
  private Settings settings = Settings.NONE;

  /**
   * Reads the module.
   *
   * @throws IllegalArgumentException with the reason why Leto cannot do what it did
   */
  LdapConverter(LoginModule module, ArtemisFolder folder) {
    this.module = module;
    this.folder = folder;
    String root = readServers();
    readAccount();
    if (option("authenticateUser").equalsIgnoreCase("false"))
      throw new IllegalArgumentException("it only gave roles to the users of other modules");
    set(USER_BASE, below(root, option("userBase")));
    set(USER_FILTER, option("userSearchMatching"));
    set(USER_SUBTREE, flag("userSearchSubtree"));
    readRoles(root);
    if (!option("referral").matches("|ignore")) carried.remove("referral");
    LdapSettings.validate(settings);
  }

  void write(Keys security, Report report) {
    Keys ldap = security.child("ldap");
    for (Setting<?> setting : Catalogue.of(LdapSettings.class)) {
      String text = settings.texts().get(setting.name());
      if (text != null) ldap.put(setting.name(), text);
    }
    ldap.putNames(URLS.name(), settings.get(URLS));
    Stream.of(option("readTimeout"), option("connectionTimeout"))
        .filter(text -> !text.isEmpty())
        .findFirst()
        .ifPresent(text -> ldap.carry(TIMEOUT.name(), text, module.label() + " timeouts"));
    for (String role : List.of(User.ADMIN_ROLE, Logins.roleInLeto(User.ADMIN_ROLE)))
      ldap.entry("role-mapping", "from", role).put("to", Logins.roleInLeto(role));
    for (String option : module.options().keySet()) {
      if (!carried.contains(option))
        report.omitted(module.label() + " " + option, "Leto has no such option for LDAP.");
    }
    if (settings.find(START_TLS).isPresent())
      report.note(
          "As before, passwords go to the directory in the clear. If it offers TLS, remove security.ldap.start-tls.");
    else
      report.note(
          "If Artemis's Java options named a trust store for the directory, set security.ldap.ca.");
    if (settings.get(ROLE_NAME).equals("dn"))
      report.omitted(
          module.label() + " roles that are DNs",
          "Leto's permissions cannot name a role with a comma. Rename each in security.ldap.role-mapping, and use those names.");
  }

  /** Returns the DN in the URLs, which all of the module's bases are relative to. */
  private String readServers() {
    String text = option("connectionURL");
    if (text.isBlank()) throw new IllegalArgumentException("it has no connectionURL");
    boolean ssl = option("connectionProtocol").equalsIgnoreCase("ssl");
    List<String> servers = new ArrayList<>();
    Set<String> roots = new HashSet<>();
    for (String each : text.strip().split("\\s+", -1)) {
      URI url = parse(each);
      servers.add((ssl ? "ldaps" : url.getScheme()) + "://" + url.getRawAuthority());
      roots.add(String.valueOf(url.getPath()).replaceFirst("^/", ""));
    }
    if (roots.size() > 1) throw new IllegalArgumentException("its URLs name different bases");
    set(URLS, String.join(",", servers));
    if (servers.stream().anyMatch(url -> url.matches("(?i)ldap:.*"))) set(START_TLS, false);
    return roots.iterator().next();
  }

  private void readAccount() {
    String mechanism = option("authentication");
    String name = option("connectionUsername");
    String password = option("connectionPassword");
    if (mechanism.equalsIgnoreCase("none")) return;
    if (!mechanism.matches("(?i)|simple"))
      throw new IllegalArgumentException("Leto binds only with simple authentication");
    set(BIND_DN, name);
    set(BIND_PASSWORD, MaskedPasswords.requireOfLogin(password));
  }

  private void readRoles(String root) {
    String attribute = option("roleName");
    String listed = option("userRoleName");
    String filter = option("roleSearchMatching");
    String base = below(root, option("roleBase"));
    String nested = option("expandRolesMatching");
    boolean subtree = flag("roleSearchSubtree");
    boolean expands = flag("expandRoles");
    if (!listed.isEmpty()) set(USER_ROLE_NAME, listed);
    set(ROLE_NAME, attribute.isEmpty() ? "dn" : attribute);
    if (filter.isEmpty()) return;
    set(ROLE_BASE, base);
    set(ROLE_FILTER, filter);
    set(ROLE_SUBTREE, subtree);
    set(EXPAND_ROLES, expands);
    if (expands) set(EXPAND_FILTER, nested);
  }

  private void set(Setting<?> setting, Object value) {
    try {
      settings = settings.with(setting, value);
    } catch (IllegalArgumentException refusal) {
      // The report holds no values.
      throw new IllegalArgumentException("Leto refuses it as " + setting.name(), refusal);
    }
  }

  private String option(String name) {
    carried.add(name);
    return folder.substitute(module.options().getOrDefault(name, ""));
  }

  private boolean flag(String name) {
    return Boolean.parseBoolean(option(name));
  }

  private static String below(String root, String base) {
    return Stream.of(base, root).filter(part -> !part.isBlank()).collect(joining(","));
  }

  private static URI parse(String url) {
    try {
      return new URI(url);
    } catch (URISyntaxException malformed) {
      throw new IllegalArgumentException("its connectionURL is not a URL", malformed);
    }
  }
}
