package io.letomq.core.settings;

import io.letomq.core.security.User;
import java.util.Optional;
import java.util.Set;

/** The settings under {@code security}. */
public final class SecuritySettings {
  public static final Setting<Boolean> ALLOW_ANONYMOUS =
      Setting.flag("allow-anonymous", false, "Lets clients in without a login.");
  public static final Setting<String> ANONYMOUS_ROLE =
      Setting.text("anonymous-role", "admin", "The role of a client without a login.");
  public static final Setting<Boolean> IGNORE_LOGINS =
      Setting.flag(
          "ignore-logins",
          false,
          "With allow-anonymous: lets a messaging client in as anonymous whatever login it gives, even a wrong one.");

  private SecuritySettings() {}

  /** Whether a client's login is not even looked at. */
  public static boolean ignoresLogins(Settings security) {
    return security.get(IGNORE_LOGINS) && security.get(ALLOW_ANONYMOUS);
  }

  /** Who a client without a login is, if it is let in. */
  public static Optional<User> anonymousUser(Settings security) {
    return security.get(ALLOW_ANONYMOUS)
        ? Optional.of(new User(User.ANONYMOUS, Set.of(security.get(ANONYMOUS_ROLE))))
        : Optional.empty();
  }
}
