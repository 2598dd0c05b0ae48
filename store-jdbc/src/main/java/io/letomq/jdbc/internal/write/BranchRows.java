package io.letomq.jdbc.internal.write;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.PreparedBranch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes and deletes the rows of XA branches. Each table costs the commit a statement, so it
 * remembers which of them a branch has rows in. The groups of one term share it, in their order.
 */
public final class BranchRows {
  /** For a branch that an earlier owner prepared. */
  private static final List<KeyedTable<String, ?>> ALL_TABLES =
      List.of(StoreTables.BRANCHES, StoreTables.BRANCH_ACKS, StoreTables.BRANCH_BODIES);

  private final Map<BranchId, List<KeyedTable<String, ?>>> tablesOf = new HashMap<>();

  /** Returns the size of its content. */
  int insert(PreparedBranch branch, KeyedRows keyed) {
    String xid = branch.id().toString();
    byte[] content = BinaryColumns.content(branch);
    List<StoreTables.BranchAckRow> acks =
        branch.acks().stream().map(slot -> new StoreTables.BranchAckRow(xid, slot)).toList();
    List<StoreTables.BranchBodyRow> bodies = new ArrayList<>();
    for (Message send : branch.sends()) {
      LargeBody large = send.largeBody();
      if (large != null) bodies.add(new StoreTables.BranchBodyRow(xid, large.id()));
    }

    BranchId id = branch.id();
    insert(id, StoreTables.BRANCHES, List.of(new StoreTables.BranchRow(branch, content)), keyed);
    insert(id, StoreTables.BRANCH_ACKS, acks, keyed);
    insert(id, StoreTables.BRANCH_BODIES, bodies, keyed);
    return content.length;
  }

  private <R> void insert(BranchId id, KeyedTable<String, R> table, List<R> rows, KeyedRows keyed) {
    if (rows.isEmpty()) return;
    keyed.insert(table, id.toString(), rows);
    tablesOf.computeIfAbsent(id, unused -> new ArrayList<>()).add(table);
  }

  void delete(BranchId id, KeyedRows keyed) {
    for (KeyedTable<String, ?> table : requireNonNullElse(tablesOf.remove(id), ALL_TABLES))
      keyed.delete(table, id.toString());
  }
}
