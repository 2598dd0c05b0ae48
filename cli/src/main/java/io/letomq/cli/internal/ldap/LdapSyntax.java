package io.letomq.cli.internal.ldap;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URLs, names and filters that the settings hold. */
final class LdapSyntax {
  private static final Pattern URL =
      Pattern.compile("(?i)ldaps?://(\\[[\\da-f:.]+]|[\\w.-]+)(:\\d{1,5})?/?");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([01])}");

  private LdapSyntax() {}

  /** Fills {0} and {1} in. Whatever they hold stays a value, and cannot change the filter. */
  static Filter filter(String template, String first, String second) throws LDAPException {
    return Filter.create(
        PLACEHOLDER
            .matcher(template)
            .replaceAll(
                place ->
                    Matcher.quoteReplacement(
                        Filter.encodeValue(place.group(1).equals("0") ? first : second))));
  }

  static String checkedUrl(String text) {
    if (URL.matcher(text).matches()) return text;
    throw new IllegalArgumentException("write each as ldaps://HOST:PORT or ldap://HOST:PORT");
  }

  static String checkedDn(String text) {
    if (DN.isValidDN(text)) return text.strip();
    throw new IllegalArgumentException("expected a DN, such as ou=people,dc=example,dc=org");
  }

  static String checkedFilter(String text) {
    try {
      if (!text.isBlank()) filter(text.strip(), "a", "b");
      return text.strip();
    } catch (LDAPException malformed) {
      throw new IllegalArgumentException("expected an LDAP filter, such as (uid={0})", malformed);
    }
  }
}
