package io.letomq.testkit.store;

import static io.letomq.testkit.store.Samples.enqueue;
import static io.letomq.testkit.store.Samples.entry;
import static io.letomq.testkit.store.Samples.header;
import static io.letomq.testkit.store.Samples.message;
import static io.letomq.testkit.store.Samples.slot;
import static io.letomq.testkit.store.TestedStore.FIRST;
import static io.letomq.testkit.store.TestedStore.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a store promises about waiting messages. */
abstract class EntryContract extends DefinitionContract {
  @Test
  void aMessageComesBackExactlyWhateverItHolds() {
    Header hostile =
        new Header(
            new Destination(Samples.AWKWARD, null, true),
            true,
            9,
            Long.MAX_VALUE,
            Long.MAX_VALUE,
            Samples.HOSTILE,
            Integer.MIN_VALUE,
            Samples.HOSTILE,
            Map.of(
                Samples.HOSTILE,
                Samples.HOSTILE,
                "byte",
                (byte) -1,
                "long",
                Long.MIN_VALUE,
                "nan",
                Float.NaN));
    Map<String, Object> properties =
        Map.of(
            Samples.HOSTILE,
            Samples.HOSTILE,
            "",
            '\0',
            "surrogate",
            '\uD800',
            "infinite",
            Double.NEGATIVE_INFINITY,
            "bytes",
            new byte[] {0, -1});
    Envelope envelope =
        new Envelope(
            Samples.HOSTILE,
            new byte[] {0, -1},
            null,
            Samples.HOSTILE,
            Samples.HOSTILE,
            Long.MIN_VALUE,
            properties,
            properties,
            Payload.NONE);
    Message text = message(0);
    byte[] invalidText = text.bytes().clone();
    invalidText[invalidText.length - 1] = (byte) 0xC3;
    List<Message> contents =
        List.of(
            NeutralFormat.message(hostile, envelope, new Body.Text(Samples.HOSTILE)),
            NeutralFormat.message(
                header(),
                envelope,
                new Body.Named(Map.of(Samples.HOSTILE, List.of(Samples.HOSTILE)))),
            text.withContent(invalidText, null),
            text.withContent(new byte[0], null),
            text.withContent(new byte[] {-1, -1, 0}, null),
            Message.of(
                new MessageFormats(List.of()).named("not-installed"),
                header(),
                Samples.bytes(1, 300)),
            message(0, header(), new Body.Bytes(Samples.bytes(2, Message.MAX_INLINE_BYTES))));
    store.withQueues();
    List<Entry> expected = new ArrayList<>();
    for (Message content : contents) {
      long id = Long.MAX_VALUE - contents.size() + expected.size();
      Message message = content.withIdentity(id, 1_700_000_000_123L);
      expected.add(entry(message, slot(FIRST, id)));
      store.commit(enqueue(message, slot(FIRST, id)));
    }
    store.nowAndAfterRestart(() -> assertThat(store.entries(FIRST)).isEqualTo(expected));
  }

  @Test
  void aPageFollowsItsSlotAndEndsAtItsCountOrWithTheEntryThatReachesItsBytes() {
    store.withQueues();
    for (long id = 11; id <= 19; id++) store.commit(enqueue(message(id), slot(FIRST, id * 10)));
    store.commit(
        enqueue(message(20), new Slot(FIRST, 5, 0, 200)), enqueue(message(21), slot(SECOND, 210)));
    long size = message(11).bytes().length;

    assertThat(ids(Page.after(slot(FIRST, 0), 2, Long.MAX_VALUE))).containsExactly(11L, 12L);
    assertThat(ids(Page.after(slot(FIRST, 120), 1, Long.MAX_VALUE))).containsExactly(13L);
    assertThat(ids(Page.after(slot(FIRST, 175), Integer.MAX_VALUE, Long.MAX_VALUE)))
        .containsExactly(18L, 19L);
    assertThat(ids(Page.after(slot(FIRST, 0), 9, 1))).containsExactly(11L);
    assertThat(ids(Page.after(slot(FIRST, 0), 9, 2 * size))).containsExactly(11L, 12L);
    assertThat(ids(Page.after(slot(FIRST, 0), 9, 2 * size + 1))).containsExactly(11L, 12L, 13L);
    assertThat(ids(Page.after(slot(FIRST, 190), 9, size))).isEmpty();
    assertThat(ids(Page.after(Slot.start(99, 4), 9, size))).isEmpty();
  }

  @Test
  void theScheduledLaneIsOrderedByDueTimeAndThenPosition() {
    Slot late = new Slot(FIRST, Slot.SCHEDULED_LANE, Long.MAX_VALUE, 1);
    Slot soon = new Slot(FIRST, Slot.SCHEDULED_LANE, 2000, 2);
    Slot alsoSoon = new Slot(FIRST, Slot.SCHEDULED_LANE, 2000, 3);
    Slot soonest = new Slot(FIRST, Slot.SCHEDULED_LANE, 1000, 4);
    store.withQueues();
    for (Slot slot : List.of(late, soon, alsoSoon, soonest))
      store.commit(enqueue(message(10 + slot.position()), slot));
    Page oneByOne = Page.after(Slot.start(FIRST, Slot.SCHEDULED_LANE), 1, 1);
    store.nowAndAfterRestart(
        () ->
            assertThat(StoreContents.entries(store.manager(), oneByOne))
                .extracting(Entry::slot)
                .containsExactly(soonest, soon, alsoSoon, late));
  }

  @Test
  void anExpiryPageHoldsOnlyWhatHasExpired() {
    store.withQueues();
    long[] expiryMs = {0, 5001, 5000, 0, 1, Long.MAX_VALUE, 4999};
    for (int i = 0; i < expiryMs.length; i++) {
      Header header = header().withExpiresAtMs(expiryMs[i]);
      store.commit(
          enqueue(
              message(10 + i, header, new Body.Empty()),
              slot(FIRST, 10 + i),
              slot(SECOND, 10 + i)));
    }
    store.commit(new Change.Remove(slot(SECOND, 12)));
    store.nowAndAfterRestart(
        () -> {
          assertThat(ids(new Page(slot(FIRST, 0), 9, 9999, 5000))).containsExactly(12L, 14L, 16L);
          assertThat(ids(new Page(slot(FIRST, 12), 1, 9999, 5000))).containsExactly(14L);
          assertThat(ids(new Page(slot(SECOND, 0), 9, 1, 5000))).containsExactly(14L);
        });
  }

  @Test
  void eachEntryOfASharedMessageHasItsOwnLifeAndDeliveryCount() {
    store.withQueues().commit(Samples.queue(3, "third"));
    store.commit(enqueue(message(10), slot(FIRST, 11), slot(SECOND, 12), slot(3, 13)));
    store.commit(new Change.SetDeliveryCount(slot(SECOND, 12), Integer.MAX_VALUE));
    store.commit(new Change.Remove(slot(FIRST, 11)));
    store.commit(new Change.Remove(slot(FIRST, 11)), new Change.Remove(slot(FIRST, 11)));
    store.commit(new Change.DeleteQueue(3));
    store.nowAndAfterRestart(
        () -> {
          assertThat(store.entries(FIRST)).isEmpty();
          assertThat(store.entries(3)).isEmpty();
          assertThat(store.entries(SECOND))
              .containsExactly(
                  new Entry(
                      new Placement(slot(SECOND, 12), Integer.MAX_VALUE, false), message(10)));
        });
  }

  @Test
  void queuesShareOneReadOfAMessage() {
    store.withQueues();
    for (int id = 10; id < 15; id++)
      store.commit(enqueue(message(id), slot(FIRST, id), slot(SECOND, id)));
    store.nowAndAfterRestart(
        () -> {
          List<Entry> first = store.read(Page.after(slot(FIRST, 0), 3, 1 << 20));
          List<Entry> second = store.read(Page.after(slot(SECOND, 0), 9, 1 << 20));
          assertThat(second)
              .isEqualTo(
                  LongStream.range(10, 15)
                      .mapToObj(id -> entry(message(id), slot(SECOND, id)))
                      .toList());
          for (int i = 0; i < 3; i++)
            assertThat(second.get(i).message().bytes()).isSameAs(first.get(i).message().bytes());
        });
  }

  @Test
  void theChangesOfOneCommitApplyInTheirOrder() {
    store
        .withQueues()
        .commit(
            new Change.Remove(slot(FIRST, 10)),
            new Change.SetDeliveryCount(slot(FIRST, 10), 9),
            enqueue(message(10), slot(FIRST, 10)),
            enqueue(message(11), slot(FIRST, 11), slot(SECOND, 11)),
            new Change.Remove(slot(FIRST, 11)),
            enqueue(message(12), slot(FIRST, 12)),
            new Change.SetDeliveryCount(slot(FIRST, 12), 2),
            new Change.SetDeliveryCount(slot(FIRST, 12), 1),
            new Change.DeleteQueue(SECOND),
            Samples.queue(3, "second"),
            enqueue(message(13), slot(3, 13)));
    store.nowAndAfterRestart(
        () -> {
          assertThat(store.entries(FIRST))
              .containsExactly(
                  entry(message(10), slot(FIRST, 10)),
                  new Entry(new Placement(slot(FIRST, 12), 1, false), message(12)));
          assertThat(store.entries(SECOND)).isEmpty();
          assertThat(store.entries(3)).containsExactly(entry(message(13), slot(3, 13)));
        });
  }

  @Test
  void spilledEntriesAreReadLikeOthersUntilRecoveryDropsThem() {
    store
        .withQueues()
        .commit(
            Samples.spill(message(10), slot(FIRST, 10)),
            enqueue(message(11), slot(FIRST, 11)),
            Samples.spill(message(12), slot(FIRST, 12)),
            Samples.spill(message(13), new Slot(FIRST, 9, 0, 13)),
            Samples.spill(message(14), slot(77, 14)),
            Samples.spill(message(15), slot(78, 15)));
    store.commit(new Change.DeleteQueue(78), new Change.SetDeliveryCount(slot(77, 14), 3));
    assertThat(ids(Page.after(slot(FIRST, 0), 9, 9999))).containsExactly(10L, 11L, 12L);
    assertThat(store.entries(77))
        .containsExactly(new Entry(new Placement(slot(77, 14), 3, true), message(14)));
    assertThat(store.entries(78)).isEmpty();

    StoreContents after = StoreContents.of(store.reopenWithoutRecovery());
    assertThat(after.entries()).containsExactly(entry(message(11), slot(FIRST, 11)));
    assertThat(after.occupiedLanes()).isEqualTo(Map.of(FIRST, 1 << Header.DEFAULT_PRIORITY));
    assertThat(after.census()).isEqualTo(Map.of(FIRST, new Depth(1, 0, message(11).size(), 0)));
    assertThat(store.entries(77)).isEmpty();
  }

  @Test
  void theCensusCountsWhatWasThereAtRecovery() {
    Message expiring = message(10, header().withExpiresAtMs(7000), new Body.Empty());
    LargeBody body = new LargeBody(11, 1000);
    Message large = Samples.large(12, body);
    store.withQueues().commit(Samples.chunks(body));
    store.commit(
        enqueue(expiring, slot(FIRST, 10), slot(SECOND, 10)),
        enqueue(large, new Slot(FIRST, Slot.SCHEDULED_LANE, 500, 12)));
    store.reopen();
    store.commit(new Change.Remove(slot(FIRST, 10)), new Change.DeleteQueue(SECOND));
    store.commit(enqueue(message(13), slot(FIRST, 13)));

    assertThat(StoreContents.await(store.manager().census()))
        .containsEntry(FIRST, new Depth(2, 1, expiring.size() + large.size(), 7000))
        .containsEntry(SECOND, new Depth(1, 0, expiring.size(), 7000));
  }

  @Test
  void commitsCompleteInOrderAndAReadNeverSeesPartOfOne() {
    StorageManager manager = store.withQueues().manager();
    store.commit(enqueue(message(10), slot(FIRST, 10)));
    List<CompletableFuture<Void>> commits = new ArrayList<>();
    List<CompletableFuture<Boolean>> inOrder = new ArrayList<>();
    List<CompletableFuture<List<Entry>>> reads = new ArrayList<>();
    CompletableFuture<Void> previous = CompletableFuture.completedFuture(null);
    for (long id = 11; id <= 300; id++) {
      CompletableFuture<Void> before = previous;
      previous =
          manager.commit(
              List.of(
                  new Change.Remove(slot(FIRST, id - 1)), enqueue(message(id), slot(FIRST, id))));
      commits.add(previous);
      inOrder.add(previous.thenApply(done -> before.isDone()));
      if (id % 10 == 0) reads.add(manager.read(Page.after(slot(FIRST, 0), 9, 9999)));
    }
    commits.forEach(StoreContents::await);
    assertThat(inOrder).allMatch(StoreContents::await);
    assertThat(reads).allSatisfy(read -> assertThat(StoreContents.await(read)).hasSize(1));
    assertThat(store.entries(FIRST)).containsExactly(entry(message(300), slot(FIRST, 300)));
  }

  @Test
  void aCommitMayHoldMoreChangesThanAStatementHasParameters() {
    int count = 12_000;
    store
        .withQueues()
        .commit(
            LongStream.range(10, 10 + count)
                .mapToObj(id -> enqueue(message(id), slot(FIRST, id)))
                .toList());
    store.commit(
        LongStream.range(10, 10 + count)
            .filter(id -> id % 1000 != 0)
            .<Change>mapToObj(id -> new Change.Remove(slot(FIRST, id)))
            .toList());
    assertThat(store.entries(FIRST))
        .extracting(entry -> entry.message().id())
        .isEqualTo(LongStream.rangeClosed(1, count / 1000).mapToObj(n -> n * 1000).toList());
  }

  private List<Long> ids(Page page) {
    return store.read(page).stream().map(entry -> entry.message().id()).toList();
  }
}
