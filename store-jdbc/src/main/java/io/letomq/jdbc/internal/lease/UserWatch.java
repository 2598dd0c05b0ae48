package io.letomq.jdbc.internal.lease;

import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the shared users again and again for a standby, whose console they log in to. */
final class UserWatch {
  /** A long list takes several turns, so that it never delays a takeover. */
  private static final int USERS_PER_TURN = 1000;

  /** A read that meets a lock waits for it, and keeps the standby from watching the lease. */
  private static final int TURNS_AFTER_FAILURE = 10;

  private final StoreListener listener;
  private final List<StoredRecord> read = new ArrayList<>();
  private int turnsToSkip;

  UserWatch(StoreListener listener) {
    this.listener = listener;
  }

  void takeTurn(LeaseSession session) throws SQLException {
    if (turnsToSkip > 0) {
      turnsToSkip--;
      return;
    }
    for (int left = USERS_PER_TURN; left > 0; ) {
      String afterKey = read.isEmpty() ? "" : read.get(read.size() - 1).key();
      Optional<List<StoredRecord>> page = session.records(RecordSpaces.USERS, afterKey, left);
      if (page.isEmpty()) {
        turnsToSkip = TURNS_AFTER_FAILURE;
        return;
      }
      if (!read.addAll(page.get())) {
        listener.usersRead(List.copyOf(read));
        read.clear();
        return;
      }
      left -= page.get().size();
    }
  }
}
