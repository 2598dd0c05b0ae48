package io.letomq.cli.internal.users;

import io.letomq.cli.internal.config.YamlReader;
import io.letomq.core.security.User;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** An entry of users.yaml. The constructor refuses a bad name with IllegalArgumentException. */
public record Account(String name, PasswordHash password, List<String> roles) {
  /** Whoever can read the instance's files logs in under this name, which no account may have. */
  public static final String OWNER = "(owner)";

  // HTTP's Basic authentication cannot carry a colon in a name, and commas separate roles.
  private static final Pattern NAME = Pattern.compile("[^\\p{Cc}\\s:(][^\\p{Cc}:]{0,254}");
  private static final Pattern ROLE = Pattern.compile("[^\\p{Cc}\\s,][^\\p{Cc},]{0,254}");

  public Account {
    check(name, roles);
    roles = List.copyOf(roles);
  }

  static void check(String name, List<String> roles) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a user's name has 1 to 255 characters, without a colon or a control character, and"
              + " does not start with a space or a bracket");
    }
    if (!roles.stream().allMatch(role -> ROLE.matcher(role).matches())) {
      throw new IllegalArgumentException(
          "a role has 1 to 255 characters, without a comma, a control character or a space first");
    }
    if (YamlReader.looksPasted(name) || roles.stream().anyMatch(YamlReader::looksPasted)) {
      throw new IllegalArgumentException(
          "a name or a role has a typographic quote or a no-break space at its edge");
    }
  }

  User user() {
    return new User(name, Set.copyOf(roles));
  }
}
