package io.letomq.core.internal.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoredRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The user who began each branch that is past prepare. It is stored in the prepare's commit. */
final class BranchOwners {
  private final CommitBatcher log;
  private final Map<BranchId, String> owners = new HashMap<>();

  BranchOwners(CommitBatcher log) {
    this.log = log;
  }

  CompletableFuture<?> load(Recovered recovered) {
    return log.readSpace(
        recovered,
        RecordSpaces.XA_OWNERS,
        record -> owners.put(BranchId.parse(record.key()), new String(record.value(), UTF_8)));
  }

  /** Null also for a branch that release 0.1 prepared. */
  @Nullable String of(BranchId id) {
    return owners.get(id);
  }

  void put(BranchId id, String user) {
    owners.put(id, user);
    log.add(
        new Change.PutRecord(
            new StoredRecord(RecordSpaces.XA_OWNERS, id.toString(), user.getBytes(UTF_8))));
  }

  void remove(BranchId id) {
    if (owners.remove(id) != null)
      log.add(new Change.DeleteRecord(RecordSpaces.XA_OWNERS, id.toString()));
  }
}
