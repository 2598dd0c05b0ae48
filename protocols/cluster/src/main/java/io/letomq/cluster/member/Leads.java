package io.letomq.cluster.member;

import io.letomq.cluster.discovery.Periods;
import io.letomq.core.cluster.Sighting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** The addresses at which discovery has lately seen members. Any thread may use it. */
final class Leads {
  /** Each new address costs a connection attempt. */
  private static final int MAX_LEADS = 256;

  private static final long LIFETIME_NANOS = TimeUnit.MILLISECONDS.toNanos(2 * Periods.LONGEST_MS);

  private record Lead(UUID member, long seenAtNanos) {}

  private final LongSupplier nanoClock;
  private final Map<String, Lead> byAddress = new LinkedHashMap<>();

  Leads(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  synchronized void add(Sighting sighting) {
    if (byAddress.size() < MAX_LEADS || byAddress.containsKey(sighting.address()))
      byAddress.put(sighting.address(), new Lead(sighting.member(), nanoClock.getAsLong()));
  }

  synchronized List<Sighting> current() {
    long now = nanoClock.getAsLong();
    byAddress.values().removeIf(lead -> now - lead.seenAtNanos() > LIFETIME_NANOS);
    return byAddress.entrySet().stream()
        .map(entry -> new Sighting(entry.getValue().member(), entry.getKey()))
        .toList();
  }
}
