package io.letomq.cli.internal.ldap;

import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.Optional;

/** The settings under {@code security.ldap}. Listing them loads nothing of the LDAP library. */
public final class LdapSettings {
  public static final Setting<List<String>> URLS =
      Setting.of(
          "urls",
          "",
          "The servers, each as ldaps://HOST:PORT or ldap://HOST:PORT. The first that answers is used.",
          text -> Quantities.names(text).stream().map(LdapSyntax::checkedUrl).toList());
  public static final Setting<Optional<Boolean>> START_TLS =
      Setting.of(
          "start-tls",
          "auto",
          "Whether an ldap:// connection must turn to TLS: true, false, or auto, which is true except on loopback.",
          text ->
              text.strip().equalsIgnoreCase("auto")
                  ? Optional.empty()
                  : Optional.of(Quantities.flag(text)));
  public static final Setting<String> CA = IdentityProvider.CA;
  public static final Setting<String> BIND_DN =
      Setting.text(
          "bind-dn", "", "The account that searches. Without one, searches are anonymous.");
  public static final Setting<String> BIND_PASSWORD =
      Setting.secret("bind-password", "That account's password.");
  public static final Setting<String> USER_BASE = base("user-base", "Where users are searched.");
  public static final Setting<String> USER_FILTER =
      filter("user-filter", "(uid={0})", "Finds the one entry of a user. {0} is the login's name.");
  public static final Setting<Boolean> USER_SUBTREE =
      Setting.flag("user-search-subtree", true, "Whether users may be deeper below user-base.");
  public static final Setting<String> USER_ROLE_NAME =
      Setting.text(
          "user-role-name", "", "An attribute of the user that lists groups, such as memberOf.");
  public static final Setting<String> ROLE_BASE =
      base("role-base", "Where groups are searched. Without it, they are not.");
  public static final Setting<String> ROLE_FILTER =
      filter(
          "role-filter",
          "(member={0})",
          "Finds a user's groups. {0} is the user's DN, and {1} is the user's name.");
  public static final Setting<Boolean> ROLE_SUBTREE =
      Setting.flag("role-search-subtree", true, "Whether groups may be deeper below role-base.");
  public static final Setting<String> ROLE_NAME =
      Setting.text(
          "role-name",
          "cn",
          "The attribute of a group that names its role, or dn for its whole DN.");
  public static final Setting<Boolean> EXPAND_ROLES =
      Setting.flag(
          "expand-roles", true, "Whether a user also gets the groups that its groups are in.");
  public static final Setting<String> EXPAND_FILTER =
      filter(
          "expand-roles-filter",
          "",
          "Finds the groups that the group with the DN {0} is in. By default it is role-filter.");
  public static final Setting<Long> TIMEOUT =
      Setting.millis(
          "timeout", "3s", "100ms", "8s", "How long a server may take before the next is tried.");
  public static final Setting<Long> CACHE_TIME =
      Setting.millis(
          "cache-time",
          "10s",
          "0",
          "1h",
          "How long an accepted login is remembered, and how often a connected user is looked up again.");

  private LdapSettings() {}

  /**
   * Checks what no single value shows.
   *
   * @throws IllegalArgumentException with the cause and the remedy
   */
  public static void validate(Settings ldap) {
    if (ldap.get(URLS).isEmpty() || ldap.get(USER_BASE).isEmpty())
      throw new IllegalArgumentException("ldap needs urls and user-base. Add what is missing");
    if (!ldap.get(USER_FILTER).contains("{0}"))
      throw new IllegalArgumentException("user-filter needs {0} where the login's name goes");
    if (!ldap.get(ROLE_FILTER).matches("(?s).*\\{[01]}.*"))
      throw new IllegalArgumentException(
          "role-filter needs {0} for the user's DN, or {1} for its name");
    if (ldap.get(BIND_DN).isEmpty() != ldap.get(BIND_PASSWORD).isEmpty())
      throw new IllegalArgumentException("ldap takes both bind-dn and bind-password, or neither");
  }

  private static Setting<String> base(String name, String description) {
    return Setting.of(name, "", description, text -> LdapSyntax.checkedDn(text));
  }

  private static Setting<String> filter(String name, String defaultText, String description) {
    return Setting.of(name, defaultText, description, text -> LdapSyntax.checkedFilter(text));
  }
}
