package io.letomq.cli.internal.ldap;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnectionPool;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.RDN;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchRequest;
import com.unboundid.ldap.sdk.SearchResultEntry;
import com.unboundid.ldap.sdk.SearchScope;
import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.core.security.User;
import io.letomq.core.settings.Setting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The questions that a login puts to the directory. Each blocks, and any thread may ask. */
final class Directory implements AutoCloseable {
  private static final int MAX_GROUPS = 2_000;
  private static final Pattern NAME_ATTRIBUTE = Pattern.compile("([\\w-]+)=\\{0}(?:\\)|$)");

  /** What servers say of a wrong password, or of an account that is locked or has none. */
  private static final Set<ResultCode> BIND_REFUSALS =
      Set.of(
          ResultCode.INVALID_CREDENTIALS,
          ResultCode.INAPPROPRIATE_AUTHENTICATION,
          ResultCode.CONSTRAINT_VIOLATION,
          ResultCode.UNWILLING_TO_PERFORM);

  private final IdentityProvider ldap;
  private final LDAPConnectionPool pool;
  private final String nameAttribute;
  private final String roleAttribute;

  Directory(IdentityProvider ldap, int connections) {
    this.ldap = ldap;
    pool = LdapServers.pool(ldap, connections);
    Matcher compared = NAME_ATTRIBUTE.matcher(ldap.get(LdapSettings.USER_FILTER));
    nameAttribute = compared.find() ? compared.group(1) : SearchRequest.NO_ATTRIBUTES;
    roleAttribute = ldap.get(LdapSettings.ROLE_NAME);
  }

  /** Empty too if the name fits several entries, since it then says nothing of who this is. */
  Optional<SearchResultEntry> find(String name) throws LDAPException {
    Filter filter = LdapSyntax.filter(ldap.get(LdapSettings.USER_FILTER), name, name);
    String[] attributes = {nameAttribute, ldap.get(LdapSettings.USER_ROLE_NAME)};
    try {
      return search(LdapSettings.USER_BASE, LdapSettings.USER_SUBTREE, filter, 1, attributes)
          .stream()
          .findFirst();
    } catch (LDAPException failure) {
      if (failure.getResultCode().equals(ResultCode.SIZE_LIMIT_EXCEEDED)) return Optional.empty();
      throw failure;
    }
  }

  boolean hasPassword(Entry user, String password) throws LDAPException {
    try {
      pool.bindAndRevertAuthentication(user.getDN(), password);
      return true;
    } catch (LDAPException failure) {
      if (BIND_REFUSALS.contains(failure.getResultCode())) return false;
      throw failure;
    }
  }

  /** Its name is the directory's spelling, so that "ANN" cannot escape the limits of "ann". */
  User user(Entry entry, String typedName) throws LDAPException {
    String name = entry.getAttributeValue(nameAttribute);
    if (name == null) name = typedName.strip().toLowerCase(Locale.ROOT);
    List<String> roles = new ArrayList<>();
    String[] listed = entry.getAttributeValues(ldap.get(LdapSettings.USER_ROLE_NAME));
    if (listed != null) Stream.of(listed).map(this::roleOfListedGroup).forEach(roles::add);
    if (!ldap.get(LdapSettings.ROLE_BASE).isEmpty())
      for (Entry group : groupsOf(entry, name)) {
        String role =
            roleAttribute.equalsIgnoreCase("dn")
                ? group.getDN()
                : group.getAttributeValue(roleAttribute);
        if (role != null) roles.add(role);
      }
    return ldap.user(name, roles);
  }

  @Override
  public void close() {
    pool.close();
  }

  /** One search for each level of nesting. Groups may contain each other. */
  private List<Entry> groupsOf(Entry user, String name) throws LDAPException {
    String direct = ldap.get(LdapSettings.ROLE_FILTER);
    String own = ldap.get(LdapSettings.EXPAND_FILTER);
    String nested = own.isEmpty() ? direct : own;
    List<Entry> groups = new ArrayList<>();
    Set<DN> seen = new HashSet<>();
    List<Filter> level = List.of(LdapSyntax.filter(direct, user.getDN(), name));
    while (!level.isEmpty()) {
      List<SearchResultEntry> found =
          search(
              LdapSettings.ROLE_BASE,
              LdapSettings.ROLE_SUBTREE,
              Filter.createORFilter(level),
              MAX_GROUPS,
              roleAttribute);
      level = new ArrayList<>();
      for (Entry group : found) {
        if (!seen.add(group.getParsedDN())) continue;
        groups.add(group);
        if (ldap.get(LdapSettings.EXPAND_ROLES))
          level.add(LdapSyntax.filter(nested, group.getDN(), name));
      }
      if (groups.size() > MAX_GROUPS)
        throw new LDAPException(
            ResultCode.SIZE_LIMIT_EXCEEDED,
            "a user is in more than " + MAX_GROUPS + " groups. Narrow role-base or role-filter");
    }
    return groups;
  }

  /** The value is a group's DN, or else the role itself. */
  private String roleOfListedGroup(String value) {
    try {
      RDN first = new DN(value).getRDN();
      return first != null && first.getAttributeNames()[0].equalsIgnoreCase(roleAttribute)
          ? first.getAttributeValues()[0]
          : value;
    } catch (LDAPException notADn) {
      return value;
    }
  }

  private List<SearchResultEntry> search(
      Setting<String> base, Setting<Boolean> subtree, Filter filter, int most, String... attributes)
      throws LDAPException {
    SearchRequest request =
        new SearchRequest(
            ldap.get(base),
            ldap.get(subtree) ? SearchScope.SUB : SearchScope.ONE,
            filter,
            Stream.of(attributes).filter(name -> !name.isEmpty()).toArray(String[]::new));
    request.setSizeLimit(most);
    return pool.search(request).getSearchEntries();
  }
}
