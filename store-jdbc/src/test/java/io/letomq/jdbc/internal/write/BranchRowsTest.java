package io.letomq.jdbc.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Writes;
import io.letomq.testkit.store.Samples;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BranchRowsTest {
  private static final BranchId XID = new BranchId(1, "aa", "bb");
  private static final Change SENDS =
      new Change.Prepare(new PreparedBranch(XID, 1, List.of(Samples.message(1)), List.of()));
  private static final Change ACKS =
      new Change.Prepare(new PreparedBranch(XID, 1, List.of(), List.of(Samples.slot(1, 1))));
  private static final Change RESOLVE = new Change.Resolve(XID);

  private final BranchRows branches = new BranchRows();

  @Test
  void aBranchCostsStatementsOnlyInTheTablesThatItUses() {
    assertThat(statements(SENDS)).containsExactly("+store_branches");
    assertThat(statements(RESOLVE)).containsExactly("-store_branches");
    assertThat(statements(ACKS)).containsExactly("+store_branches", "+store_branch_acks");
    assertThat(statements(RESOLVE)).containsExactly("-store_branches", "-store_branch_acks");
  }

  @Test
  void aRecoveredBranchIsDeletedFromEveryTable() {
    assertThat(statements(RESOLVE))
        .containsExactly("-store_branches", "-store_branch_acks", "-store_branch_bodies");
  }

  @Test
  void anIdMayBeUsedAgainWithinOneGroup() {
    statements(ACKS);
    assertThat(statements(RESOLVE, ACKS, RESOLVE, SENDS))
        .containsExactly("-store_branches", "-store_branch_acks", "+store_branches");
  }

  private List<String> statements(Change... changes) {
    CommitGroup group = new CommitGroup(new LeaseTerm(1, 1, 1, false, false, false), branches);
    group.apply(List.of(changes));
    Writes writes = group.writes();
    return Stream.concat(
            writes.deletes().stream().map(keys -> "-" + keys.table()),
            writes.inserts().stream().map(rows -> "+" + rows.table()))
        .toList();
  }
}
