package io.letomq.core.internal.intake;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayDeque;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes the messages that applications left in the store, deleting each in the commit that
 * enqueues it.
 */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final int PAGE = 1000;

  /**
   * From one read to the next, so that a stream comes in batches. It grows by a millisecond for
   * each row, which matters only above a thousand rows a second.
   */
  private static final long LEAST_PACE_MS = 25;

  private static final long MOST_PACE_MS = 100;

  private final Loop loop;
  private final CommitBatcher log;
  private final MemoryBudget budget;
  private final Intake intake;
  private final FlowControl flow;
  private final BlockedSenders blockedSenders;
  private final MessageFormats formats = MessageFormats.installed();
  private final Actor broker = Actor.broker();

  /** The row that waits for an interceptor or a transformer. */
  private @Nullable Admitted admitted;

  private boolean draining;
  private boolean changedMeanwhile;

  public Outbox(
      QueueContext context, Intake intake, FlowControl flow, BlockedSenders blockedSenders) {
    this.loop = context.loop();
    this.log = context.log();
    this.budget = context.budget();
    this.intake = intake;
    this.flow = flow;
    this.blockedSenders = blockedSenders;
    broker.comesBy("", "outbox", "");
  }

  public void drain() {
    changedMeanwhile = true;
    if (draining) return;
    draining = true;
    readPage();
  }

  /** Always from the first key: a transaction that commits late brings rows with low ones. */
  private void readPage() {
    changedMeanwhile = false;
    long beganNanos = loop.nanoTime();

    log.await(
        log.store().readRecords(StoredRecord.OUTBOX_SPACE, "", PAGE),
        page ->
            takeAll(
                new ArrayDeque<>(page),
                () -> {
                  if (page.isEmpty() && !changedMeanwhile) draining = false;
                  else if (page.size() == PAGE) log.afterDurable(this::readPage);
                  else log.afterDurable(() -> readPageAtPace(beganNanos, page.size()));
                }));
  }

  private void readPageAtPace(long lastBeganNanos, int lastRows) {
    long paceMs = Math.max(LEAST_PACE_MS, Math.min(MOST_PACE_MS, lastRows));
    long sinceMs = NANOSECONDS.toMillis(loop.nanoTime() - lastBeganNanos);
    loop.schedule(this::readPage, Math.max(0, paceMs - sinceMs));
  }

  private void takeAll(ArrayDeque<StoredRecord> rows, Runnable done) {
    while (!rows.isEmpty() && budget.hasRoom(MemoryUse.COMMITS) && take(rows.element())) {
      StoredRecord row = rows.remove();
      log.add(new Change.DeleteRecord(row.space(), row.key()));
    }
    if (rows.isEmpty()) done.run();
    else if (!budget.hasRoom(MemoryUse.COMMITS))
      budget.await(MemoryUse.COMMITS, () -> takeAll(rows, done));
    else
      blockedSenders.await(
          admitted == null ? BlockReason.NONE : admitted.blockReason(), () -> takeAll(rows, done));
  }

  /** False if it has to wait, as for a transformer or for its address to be counted. */
  private boolean take(StoredRecord row) {
    if (admitted == null) {
      Message message = read(row);
      if (message == null) return true;
      // Its sender has gone, and it must not hold up the rows behind it.
      BlockReason reason = flow.blockReason(message);
      if (reason != BlockReason.NONE && !reason.isFullAddress()) return false;
      try {
        admitted = intake.admit(broker, "", message);
      } catch (BrokerException refused) {
        intake.deadLetter(message, String.valueOf(refused.getMessage()));
        return true;
      }
    }
    if (!admitted.isReady()) return false;
    Admitted ready = admitted;
    admitted = null;
    if (ready.refusal != null) {
      intake.deadLetter(ready.message(), String.valueOf(ready.refusal.getMessage()));
      return true;
    }
    // Its sender's transaction counts on it, so only a setting that says so may discard it.
    Settings settings = ready.target.address().policy().settings();
    intake.route(ready, settings.find(AddressSettings.SEND_TO_DLA_ON_NO_ROUTE).orElse(true));
    return true;
  }

  /** Null if it is unreadable, and has become a dead letter. */
  private @Nullable Message read(StoredRecord row) {
    try {
      return new BinaryReader(row.value()).message(formats);
    } catch (MalformedMessageException damaged) {
      LOG.warn(
          "Outbox row {} cannot be read, and becomes a dead letter: {}",
          row.key(),
          damaged.getMessage());
      Header header = Header.of(Destination.of(StoredRecord.OUTBOX_SPACE, null), true);
      intake.deadLetter(
          NeutralFormat.message(header, Envelope.of(Map.of()), new Body.Bytes(row.value())),
          "the outbox row is " + damaged.getMessage());
      return null;
    }
  }
}
