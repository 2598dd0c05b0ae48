package io.letomq.core.internal.routing;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.internal.commit.CommitLog;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes the messages that applications left in the store, deleting each in the commit that
 * enqueues it.
 */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final int PAGE = 1000;
  private static final long RETRY_MS = 100;

  /**
   * From one read to the next, so that a stream comes in batches. It grows by a millisecond for
   * each row, which matters only above a thousand rows a second.
   */
  private static final long LEAST_PACE_MS = 25;

  private static final long MOST_PACE_MS = 100;

  private final QueueContext context;
  private final Admission admission;
  private final Router router;
  private final DuplicateIds duplicateIds;
  private final MessageFormats formats = MessageFormats.installed();
  private final Actor broker = Actor.broker();
  private boolean draining;
  private boolean changedMeanwhile;

  public Outbox(
      QueueContext context, Admission admission, Router router, DuplicateIds duplicateIds) {
    this.context = context;
    this.admission = admission;
    this.router = router;
    this.duplicateIds = duplicateIds;
  }

  public void drain() {
    changedMeanwhile = true;
    if (draining) return;
    draining = true;
    readPage();
  }

  /** Always from the first key: a transaction that commits late brings rows with low ones. */
  private void readPage() {
    if (admission.isStoreFull() || !duplicateIds.isLoaded()) {
      context.loop().schedule(this::readPage, RETRY_MS);
      return;
    }
    changedMeanwhile = false;
    long beganNanos = context.loop().nanoTime();
    CommitLog log = context.log();
    log.await(
        log.store().readRecords(StoredRecord.OUTBOX_SPACE, "", PAGE),
        page -> {
          for (StoredRecord row : page) {
            if (take(row)) continue;
            context.loop().schedule(() -> log.afterDurable(this::readPage), RETRY_MS);
            return;
          }
          if (page.isEmpty() && !changedMeanwhile) draining = false;
          else if (page.size() == PAGE) log.afterDurable(this::readPage);
          else log.afterDurable(() -> readPageAtPace(beganNanos, page.size()));
        });
  }

  private void readPageAtPace(long lastBeganNanos, int lastRows) {
    long paceMs = Math.max(LEAST_PACE_MS, Math.min(MOST_PACE_MS, lastRows));
    long sinceMs = NANOSECONDS.toMillis(context.loop().nanoTime() - lastBeganNanos);
    context.loop().schedule(this::readPage, Math.max(0, paceMs - sinceMs));
  }

  /** False if it has to wait, as for its address to be counted after a start. */
  private boolean take(StoredRecord row) {
    Message message;
    try {
      message = new BinaryReader(row.value()).message(formats);
    } catch (MalformedMessageException damaged) {
      LOG.warn(
          "Outbox row {} cannot be read, and becomes a dead letter: {}",
          row.key(),
          damaged.getMessage());
      Header header = Header.of(Destination.of(StoredRecord.OUTBOX_SPACE, null), true);
      router
          .retirement()
          .deadLetter(
              NeutralFormat.message(header, Envelope.of(Map.of()), new Body.Bytes(row.value())),
              "the outbox row is " + damaged.getMessage());
      context.log().add(new Change.DeleteRecord(row.space(), row.key()));
      return true;
    }
    Admission.Obstacle obstacle = admission.obstacleTo(message);
    if (obstacle != Admission.Obstacle.NONE && !obstacle.isFullAddress()) return false;
    context.log().add(new Change.DeleteRecord(row.space(), row.key()));
    route(message);
    return true;
  }

  private void route(Message message) {
    try {
      if (Names.split(message.header().address()).address().equals(Broker.MANAGEMENT_ADDRESS))
        throw new BrokerException(
            BrokerException.Reason.NOT_PERMITTED,
            "The outbox cannot send to the management address.");
      message = admission.admit(broker, message);
    } catch (BrokerException refused) {
      router.retirement().deadLetter(message, String.valueOf(refused.getMessage()));
      return;
    }
    // Its sender's transaction counts on it, so only a setting that says so may discard it.
    Settings settings = router.addressOf(message).policy.settings();
    router.route(message, "", settings.find(AddressSettings.SEND_TO_DLA_ON_NO_ROUTE).orElse(true));
  }
}
