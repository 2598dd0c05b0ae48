package io.letomq.core.internal.connection;

import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.Limit;

/** Counts what one connection has open against a limit. One thread owns it. */
final class Quota {
  private final Limit limit;
  private int used;

  Quota(Limit limit) {
    this.limit = limit;
  }

  void take() {
    if (limit.isPassedBy(used + 1L)) throw BrokerException.past(limit);
    used++;
  }

  void giveBack(int count) {
    used -= count;
  }
}
