package io.letomq.cli.internal.artemis;

import io.letomq.core.security.Permission;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The roles that have each permission under one security setting. */
record Grants(Map<Permission, Set<String>> roles) {
  static final Grants NONE = new Grants(Map.of());

  Set<String> holders(Permission permission) {
    return roles.getOrDefault(permission, Set.of());
  }

  Grants plus(Permission permission, Collection<String> more) {
    Set<String> holders = new LinkedHashSet<>(holders(permission));
    holders.addAll(more);
    return with(permission, holders);
  }

  Grants with(Permission permission, Collection<String> holders) {
    Map<Permission, Set<String>> changed = new EnumMap<>(Permission.class);
    changed.putAll(roles);
    if (holders.isEmpty()) changed.remove(permission);
    else changed.put(permission, new LinkedHashSet<>(holders));
    return new Grants(changed);
  }
}
