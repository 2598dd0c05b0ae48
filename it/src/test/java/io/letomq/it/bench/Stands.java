package io.letomq.it.bench;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives each trial a stand. That is a new one, but a quick plan keeps each entrant's broker running
 * from one workload to the next, which saves its start and most of its warm-up.
 */
final class Stands implements AutoCloseable {
  private final Plan plan;
  private final Map<Entrant, Stand> kept = new HashMap<>();

  Stands(Plan plan) {
    this.plan = plan;
  }

  Outcome run(Workload workload, Entrant entrant) throws Exception {
    if (!plan.quick || !workload.canShareBroker()) {
      try (Stand stand = create(workload, entrant, workload.needsTls())) {
        return workload.run(stand, plan);
      }
    }
    if (!kept.containsKey(entrant)) kept.put(entrant, create(workload, entrant, true));
    try {
      Outcome outcome = workload.run(kept.get(entrant), plan);
      kept.get(entrant).disconnect();
      return outcome;
    } catch (Exception | AssertionError e) {
      kept.remove(entrant).close();
      throw e;
    }
  }

  private Stand create(Workload workload, Entrant entrant, boolean withTls) throws Exception {
    return new Stand(
        entrant.product(),
        entrant.store(),
        workload.heap(),
        plan.client,
        plan.databaseTrip,
        plan.standby,
        withTls);
  }

  @Override
  public void close() throws IOException {
    for (Stand stand : kept.values()) stand.close();
  }
}
