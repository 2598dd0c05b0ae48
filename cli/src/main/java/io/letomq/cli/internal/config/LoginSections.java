package io.letomq.cli.internal.config;

import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.cli.internal.ldap.LdapSettings;
import io.letomq.cli.internal.oidc.OidcSettings;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The parts of {@code security} that name other servers to check logins. */
final class LoginSections {
  private static final Setting<String> FROM =
      Setting.text("from", "", "A role as the directory or the token gives it.");
  private static final Setting<String> TO =
      Setting.text("to", "", "The roles that the user gets in its place.");
  private static final Section ROLE_MAPPING =
      Section.list(
          "role-mapping", "Renames roles. Others keep their names.", List.of(FROM, TO), List.of());

  static final Section LDAP =
      Section.mapping(
          "ldap",
          "Checks logins in LDAP or Active Directory.",
          Catalogue.of(LdapSettings.class),
          ROLE_MAPPING);
  static final Section OIDC =
      Section.mapping(
          "oidc",
          "Takes the tokens of an OAuth 2 or OpenID Connect issuer as logins.",
          Catalogue.of(OidcSettings.class),
          ROLE_MAPPING);

  private LoginSections() {}

  static Optional<IdentityProvider> ldap(Block root, Path folder) {
    return read(root, LDAP, LdapSettings::validate, folder);
  }

  static Optional<IdentityProvider> oidc(Block root, Path folder) {
    return read(root, OIDC, OidcSettings::validate, folder);
  }

  private static Optional<IdentityProvider> read(
      Block root, Section section, Consumer<Settings> check, Path folder) {
    Block security = root.child(EngineSections.SECURITY);
    if (!security.has(section)) return Optional.empty();
    Block own = security.child(section);
    Map<String, List<String>> roles = new HashMap<>();
    for (Block entry : own.entries(ROLE_MAPPING)) roles.put(entry.get(FROM), entry.names(TO));
    return Optional.of(new IdentityProvider(own.checked(own.settings(), check), roles, folder));
  }
}
