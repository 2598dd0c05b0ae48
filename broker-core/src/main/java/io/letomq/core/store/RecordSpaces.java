package io.letomq.core.store;

import java.util.List;
import java.util.Set;

/**
 * The spaces of {@link StoredRecord}s that are the broker's own. No session can read or write them,
 * so they are out of the reach of protocols and connector services.
 */
public final class RecordSpaces {
  public static final String USERS = "users";
  public static final String REPLAYS = "replays";
  public static final String DIVERTS = "diverts";
  public static final String DUPLICATE_IDS = "duplicate-ids";
  public static final String LINK_TICKETS = "link-tickets";
  public static final String XA_HEURISTICS = "xa-heuristics";

  /** Each a {@link Claim}. Applications may add them at any time. */
  public static final String CLAIMS = "claims";

  public static final String SETTLED_RECEIPTS = "settled-receipts";
  public static final String RECEIPT_MARKS = "receipt-marks";
  public static final String CLUSTER_GROUPS = "cluster-groups";
  public static final String CLUSTER_IN_DOUBT = "cluster-in-doubt";
  public static final String CLUSTER_MEMBERS = "cluster-members";
  public static final String CLUSTER_QUEUES = "cluster-queues";
  public static final String CLUSTER_SELF = "cluster-self";

  public static final Set<String> BROKERS_OWN =
      Set.of(
          StoredRecord.STORE_SPACE,
          StoredRecord.OUTBOX_SPACE,
          USERS,
          REPLAYS,
          DIVERTS,
          DUPLICATE_IDS,
          LINK_TICKETS,
          XA_HEURISTICS,
          CLAIMS,
          SETTLED_RECEIPTS,
          RECEIPT_MARKS,
          CLUSTER_GROUPS,
          CLUSTER_IN_DOUBT,
          CLUSTER_MEMBERS,
          CLUSTER_QUEUES,
          CLUSTER_SELF);

  /** Applications add to these in SQL, so a record may be there that no commit has put. */
  public static final List<String> WRITTEN_BY_APPLICATIONS =
      List.of(CLAIMS, StoredRecord.OUTBOX_SPACE);

  private RecordSpaces() {}
}
