package io.letomq.core.internal.admin;

import io.letomq.core.internal.history.FirstPlace;
import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;

/**
 * A replay, and how far it has got. It is stored in each commit that enqueues its copies, so after
 * a crash it names exactly the last one.
 *
 * @param countedAtMs what left later is not replayed
 * @param passed the last message that it has dealt with
 */
record ReplayProgress(
    long id,
    HistoryQuery query,
    String target,
    String user,
    long countedAtMs,
    JobState state,
    FirstPlace passed,
    long done,
    long skipped) {

  static ReplayProgress of(StoredRecord stored) {
    BinaryReader in = new BinaryReader(stored.value());
    String outcome = in.text();
    return new ReplayProgress(
        Long.parseLong(stored.key()),
        new HistoryQuery(
            in.text(),
            in.text(),
            in.number(),
            in.number(),
            outcome.isEmpty() ? null : HistoryOutcome.valueOf(outcome)),
        in.text(),
        in.text(),
        in.number(),
        JobState.valueOf(in.text()),
        new FirstPlace(in.number(), in.number()),
        in.number(),
        in.number());
  }

  StoredRecord toRecord() {
    HistoryOutcome outcome = query.outcome();
    return new StoredRecord(
        RecordSpaces.REPLAYS,
        Long.toString(id),
        new BinaryWriter(128)
            .text(outcome == null ? "" : outcome.name())
            .text(query.queue())
            .text(query.filter())
            .number(query.fromMs())
            .number(query.toMs())
            .text(target)
            .text(user)
            .number(countedAtMs)
            .text(state.name())
            .number(passed.queueId())
            .number(passed.position())
            .number(done)
            .number(skipped)
            .toByteArray());
  }
}
