package io.letomq.jdbc.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.HaSettings;
import io.letomq.core.store.StoreContext;
import io.letomq.jdbc.internal.database.SqlSafe;
import java.security.SecureRandom;

/**
 * This process, as a claimant of the store.
 *
 * @param token tells it from every other, whatever their names
 * @param standsBy whether it waits for a store that is in use
 */
public record LocalNode(
    long token,
    String name,
    String address,
    String consoleUrl,
    boolean standsBy,
    boolean preferred,
    long leaseMs) {

  public static LocalNode of(StoreContext context) {
    boolean serves = context.purpose() == StoreContext.Purpose.SERVE;
    boolean standsBy =
        serves && context.ha().get(HaSettings.POLICY) == HaSettings.Policy.SHARED_STORE;

    String name =
        serves ? SqlSafe.text(context.broker().get(BrokerSettings.NAME)) : "a leto command";
    return new LocalNode(
        new SecureRandom().nextLong(),
        name,
        SqlSafe.text(context.advertisedAddress()),
        SqlSafe.text(context.ha().get(HaSettings.CONSOLE_URL)),
        standsBy,
        standsBy && context.ha().get(HaSettings.PREFERRED),
        context.ha().get(HaSettings.LEASE));
  }

  /** Both in one text, with a space between them, since the lease's tables can get no column. */
  String addressesAsOwner() {
    return address + " " + consoleUrl;
  }

  public long leaseNanos() {
    return MILLISECONDS.toNanos(leaseMs);
  }
}
