package io.letomq.core.internal.topology;

import io.letomq.core.internal.commit.Digests;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Knows a temporary destination's name after it has ended, since most clients cannot say that a
 * reply is for one. The names that the broker gives are known by their prefix, on every node and
 * for ever. Those that clients chose are remembered if they hold a UUID or a JMS id: any other may
 * be meant for use again.
 */
public final class TemporaryNames {
  public static final String PREFIX = "leto-temp-";

  private static final int MAX_REMEMBERED = 50_000;
  private static final Pattern UNIQUE =
      Pattern.compile("^ID:|\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final Set<UUID> endedDigests = new LinkedHashSet<>();

  void ended(String name) {
    if (name.startsWith(PREFIX) || !UNIQUE.matcher(name).find()) return;
    endedDigests.add(Digests.of(name));
    if (endedDigests.size() > MAX_REMEMBERED) endedDigests.remove(endedDigests.iterator().next());
  }

  /** For a name that no address has now. */
  boolean wasTemporary(String name) {
    return name.startsWith(PREFIX)
        || (!endedDigests.isEmpty()
            && UNIQUE.matcher(name).find()
            && endedDigests.contains(Digests.of(name)));
  }
}
