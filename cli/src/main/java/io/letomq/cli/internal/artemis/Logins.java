package io.letomq.cli.internal.artemis;

import static java.util.Objects.requireNonNullElse;

import io.letomq.cli.internal.users.Account;
import io.letomq.cli.internal.users.PasswordHash;
import io.letomq.core.security.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Who could log in to Artemis, by its login.config and the property files that this names. Leto has
 * no chain of modules, so a module's logins are carried over only if it let them in by itself.
 */
final class Logins {
  private static final String USERS_OPTION = "org.apache.activemq.jaas.properties.user";
  private static final String ROLES_OPTION = "org.apache.activemq.jaas.properties.role";
  private static final String CODEC_OPTION = "org.apache.activemq.jaas.properties.password.codec";
  private static final String GUEST_USER_OPTION = "org.apache.activemq.jaas.guest.user";
  private static final String GUEST_ROLE_OPTION = "org.apache.activemq.jaas.guest.role";
  private static final String BASE_DIR_OPTION = "baseDir";
  private static final String NO_PASSWORD_OPTION = "credentialsInvalidate";
  private static final String USERS_FILE = "artemis-users.properties";
  private static final String ROLES_FILE = "artemis-roles.properties";

  private final ArtemisFolder folder;
  private final Report report;
  private final Map<String, Account> accounts = new TreeMap<>();
  private final boolean hasCertificateDomain;
  private @Nullable LdapConverter directory;
  private @Nullable String guestRole;
  private @Nullable String guestName;

  Logins(ArtemisFolder folder, XmlElement bootstrap, Report report) throws IOException {
    this.folder = folder;
    this.report = report;
    Optional<XmlElement> jaas = bootstrap.child("jaas-security");
    hasCertificateDomain = jaas.flatMap(element -> element.take("certificate-domain")).isPresent();
    if (hasCertificateDomain)
      report.omitted("bootstrap.xml certificate-domain", "Leto has one set of users.");
    Optional<XmlElement> manager = bootstrap.child("security-manager");
    if (manager.isPresent())
      manager.get().omit("It decided who logs in, so nobody is carried over. Use 'leto user add'.");
    else readDomain(jaas.flatMap(element -> element.take("domain")).orElse("activemq"));
  }

  /** Whether a client with a certificate was judged by modules of its own. */
  boolean hasCertificateDomain() {
    return hasCertificateDomain;
  }

  List<Account> accounts() {
    return List.copyOf(accounts.values());
  }

  /** Writes the directory and the guests, if there were any, under {@code security}. */
  void write(Keys root) {
    if (directory != null) directory.write(root.child("security"), report);
    if (guestRole == null) return;
    letGuestsIn(root, guestRole);
    report.note(
        "Clients without a login are let in, as before. One that sends a user's name must now send the right password.");
  }

  static Keys letGuestsIn(Keys root, String role) {
    return root.child("security").put("allow-anonymous", "true").put("anonymous-role", role);
  }

  /** Whether guests went by this user's name. */
  boolean isGuest(String user) {
    return user.equals(guestName);
  }

  /** Leto's admin may do everything, so Artemis's role of that name needs another. */
  static String roleInLeto(String role) {
    return role.matches("(artemis-)*" + User.ADMIN_ROLE) ? "artemis-" + role : role;
  }

  private void readDomain(String domain) throws IOException {
    Optional<String> file = folder.text("login.config");
    if (file.isEmpty()) {
      readAccounts(USERS_FILE, ROLES_FILE, false);
      return;
    }
    List<LoginModule> chain = LoginModule.parse(folder.etc("login.config"), file.get(), domain);
    for (int position = 0; position < chain.size(); position++) readModule(chain, position);
  }

  private void readModule(List<LoginModule> chain, int position) throws IOException {
    LoginModule module = chain.get(position);
    Optional<String> obstacle = obstacle(chain, position);
    if (obstacle.isEmpty() && module.isLdap()) obstacle = readDirectory(module);
    if (obstacle.isPresent()) {
      String reason = obstacle.get();
      report.omitted(module.label(), reason);
      for (String option : module.options().keySet())
        report.omitted(module.label() + " " + option, reason);
      return;
    }
    if (module.isGuest()) {
      guestRole = roleInLeto(option(module, GUEST_ROLE_OPTION, "guests"));
      guestName = option(module, GUEST_USER_OPTION, "guest");
    } else if (module.isProperties()) {
      String base = option(module, BASE_DIR_OPTION, "");
      readAccounts(
          Path.of(base, option(module, USERS_OPTION, USERS_FILE)).toString(),
          Path.of(base, option(module, ROLES_OPTION, ROLES_FILE)).toString(),
          module.options().containsKey(CODEC_OPTION));
    }
    if (!module.isSufficient() && position < chain.size() - 1)
      report.omitted(
          module.label(),
          "Its logins are carried over, but not its flag: no login gets roles from a second module.");
    if (module.isLdap()) return;
    for (String option : module.options().keySet()) {
      String reason = whyOmitted(module, option);
      if (reason != null) report.omitted(module.label() + " " + option, reason);
    }
  }

  /** Returns why it cannot be carried over, if so. */
  private Optional<String> readDirectory(LoginModule module) {
    if (directory != null) return Optional.of("Leto asks one directory, that of the first module.");
    try {
      directory = new LdapConverter(module, folder);
      return Optional.empty();
    } catch (IllegalArgumentException refusal) {
      return Optional.of("Write security.ldap yourself: " + refusal.getMessage() + ".");
    }
  }

  /** Why none of a module's logins can be carried over. */
  private Optional<String> obstacle(List<LoginModule> chain, int position) {
    LoginModule module = chain.get(position);
    if (!module.isGuest() && !module.isProperties() && !module.isLdap())
      return Optional.of("Leto's users are in users.yaml. Add them with 'leto user add'.");
    String remedy =
        module.isGuest()
            ? " Its guests are not let in."
            : " Add the users who should log in with 'leto user add'.";
    int consulted = module.isSufficient() ? position : chain.size();
    for (int i = 0; i < consulted; i++) {
      if (i == position) continue;
      LoginModule other = chain.get(i);
      // Only a guest module is sure to accept a login that is meant for another module.
      boolean accepts = other.isGuest() && (module.isGuest() || !isOn(other, NO_PASSWORD_OPTION));
      if (accepts && other.isSufficient()) {
        if (i > position) break;
        return Optional.of("An earlier, sufficient guest module took all of its logins." + remedy);
      }
      if (!accepts && other.isMandatory())
        return Optional.of(
            "A login also had to pass %s, which is %s.%s"
                .formatted(other.className(), other.flag(), remedy));
    }
    if (module.isGuest() && guestRole != null)
      return Optional.of("Leto's guests have one role, that of the first guest module.");
    if (module.isProperties()
        && !Path.of(option(module, BASE_DIR_OPTION, "${artemis.instance}")).isAbsolute())
      return Optional.of(
          "Its baseDir depends on where Artemis was started. Make it absolute, and convert again.");
    return Optional.empty();
  }

  /** Null for an option that is carried over, or that asks for what Leto does anyway. */
  private @Nullable String whyOmitted(LoginModule module, String option) {
    Set<String> carried =
        module.isGuest()
            ? Set.of(GUEST_ROLE_OPTION, NO_PASSWORD_OPTION)
            : Set.of(USERS_OPTION, ROLES_OPTION, BASE_DIR_OPTION);
    if (carried.contains(option)) return null;
    return switch (option) {
      case "debug" ->
          isOn(module, option) ? "Leto has no debug log of logins to turn on here." : null;
      case "reload" -> isOn(module, option) ? null : "Leto always reloads users.yaml.";
      case GUEST_USER_OPTION -> "Leto's guests get the role, but not a user's name.";
      case CODEC_OPTION -> "Leto cannot run a password codec of your own.";
      default -> "Leto has no such login option.";
    };
  }

  private String option(LoginModule module, String name, String fallback) {
    return folder.substitute(module.options().getOrDefault(name, fallback));
  }

  private boolean isOn(LoginModule module, String name) {
    return Boolean.parseBoolean(option(module, name, "false"));
  }

  private void readAccounts(String usersFile, String rolesFile, boolean ownCodec)
      throws IOException {
    for (String file : List.of(usersFile, rolesFile)) {
      if (!Files.exists(folder.etc(file)))
        report.omitted(file, "There is no such file. Add its users with 'leto user add'.");
    }
    Map<String, List<String>> rolesByUser = new TreeMap<>();
    for (Map.Entry<String, String> role : folder.properties(rolesFile).entrySet()) {
      // To Artemis, a space beside a name is part of it.
      for (String user : role.getValue().split(",", -1))
        if (!user.isBlank())
          rolesByUser
              .computeIfAbsent(user, absent -> new ArrayList<>())
              .add(roleInLeto(role.getKey()));
    }
    for (Map.Entry<String, String> login : folder.properties(usersFile).entrySet()) {
      String user = login.getKey();
      try {
        PasswordHash hash = hash(login.getValue().strip(), ownCodec);
        List<String> roles = requireNonNullElse(rolesByUser.remove(user), List.of());
        if (accounts.putIfAbsent(user, new Account(user, hash, roles)) != null)
          throw new IllegalArgumentException("an earlier file has this user");
      } catch (IllegalArgumentException refusal) {
        report.omitted(
            usersFile + " " + user,
            "Add the user with 'leto user add': " + refusal.getMessage() + ".");
      }
    }
    for (String user : rolesByUser.keySet())
      report.omitted(
          rolesFile + " " + user.strip(),
          user.equals(user.strip())
              ? "It has roles, but is no user in " + usersFile + "."
              : "Artemis did not give it the role on a line where a space stands beside its name. Use 'leto user' if it should have that.");
  }

  private static PasswordHash hash(String password, boolean ownCodec) {
    if (password.isEmpty()) throw new IllegalArgumentException("its password is empty");
    if (!password.startsWith("ENC(")) return PasswordHash.of(password);
    if (ownCodec) throw new IllegalArgumentException("its password needs a codec of your own");
    try {
      return PasswordHash.parse(password);
    } catch (IllegalArgumentException notAHash) {
      return PasswordHash.of(MaskedPasswords.requireOfLogin(password));
    }
  }
}
