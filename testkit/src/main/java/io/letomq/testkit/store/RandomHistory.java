package io.letomq.testkit.store;

import io.letomq.core.message.Body;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** Makes commits that a broker could make, of every kind of change. A seed gives one history. */
public final class RandomHistory {
  /** Expiry and due times lie within 100 ms after this, so that many are equal. */
  static final long EPOCH_MS = 1_800_000_000_000L;

  static final List<String> SPACES = List.of("dup", "dup:" + Samples.AWKWARD, "mqtt.sessions");
  private static final List<String> KEY_PIECES = List.of("a", "B", "_", " ", "é", "\uFFFD", "😀");
  private static final int MAX_QUEUES = 5;

  /** Like the queue of a subscriber that is not durable, it has only spilled entries. */
  private static final long UNDEFINED_QUEUE = 1;

  private final Random random;
  private final List<QueueDefinition> queues = new ArrayList<>();
  private final List<Entry> entries = new ArrayList<>();
  private final List<PreparedBranch> branches = new ArrayList<>();
  private final List<LargeBody> staged = new ArrayList<>();
  private final List<LargeBody> bodies = new ArrayList<>();
  private final List<Long> queueIds = new ArrayList<>(List.of(UNDEFINED_QUEUE));
  private final List<String> outboxKeys = new ArrayList<>();
  private List<Change> commit = new ArrayList<>();
  private long lastId = UNDEFINED_QUEUE;

  public RandomHistory(long seed) {
    random = new Random(seed);
  }

  public List<Change> nextCommit() {
    commit = new ArrayList<>();
    if (queues.isEmpty()) addQueue();
    for (int left = random.nextInt(1, 9); left > 0; left--) step();
    commit.add(new Change.RaiseMark(lastId));
    return commit;
  }

  /** Call it when the store was reopened, which dropped what was spilled or only staged. */
  public void restarted() {
    entries.removeIf(entry -> entry.placement().spilled());
    staged.clear();
  }

  /** Every queue that there ever was. */
  List<Long> queueIds() {
    return queueIds;
  }

  /** Every large body that there ever was. */
  List<LargeBody> bodies() {
    return bodies;
  }

  private void step() {
    switch (random.nextInt(40)) {
      case 0, 1 -> addQueue();
      case 2 -> redefineQueue();
      case 3 -> deleteQueue();
      case 4, 5, 6, 7, 8, 9 ->
          take().ifPresent(entry -> commit.add(new Change.Remove(entry.slot())));
      case 10, 11, 12 -> take().ifPresent(this::move);
      case 13, 14, 15 -> countFailure();
      case 16 -> stage();
      case 17 -> abandonUpload();
      case 18, 19, 20 ->
          commit.add(
              new Change.PutRecord(
                  new StoredRecord(
                      pick(SPACES), key(), Samples.bytes(random.nextLong(), random.nextInt(40)))));
      case 21, 22 -> commit.add(new Change.DeleteRecord(pick(SPACES), key()));
      case 23 -> useOutbox();
      case 24, 25 -> prepare();
      case 26 -> resolve();
      case 27, 28 -> spill();
      default -> route(newMessage());
    }
  }

  private void addQueue() {
    if (queues.size() == MAX_QUEUES) return;
    long id = ++lastId;
    String address = "address " + id + Samples.AWKWARD;
    commit.add(
        new Change.PutAddress(
            new AddressDefinition(
                address, Set.of(RoutingType.values()), pick(List.of(Origin.values())))));
    queueIds.add(id);
    define(id, "queue " + id + Samples.AWKWARD, address, pick(List.of(RoutingType.values())));
  }

  private void redefineQueue() {
    QueueDefinition old = queues.remove(random.nextInt(queues.size()));
    define(old.id(), old.name(), old.address(), old.routingType());
  }

  private void define(long id, String name, String address, RoutingType type) {
    QueueDefinition queue =
        new QueueDefinition(
            id,
            name,
            address,
            type,
            random.nextBoolean() ? null : "n > " + random.nextInt(),
            pick(List.of(Origin.values())),
            random.nextBoolean() ? null : "ann",
            random.nextBoolean()
                ? Settings.NONE
                : Settings.of(Map.of("last-value-key", key() + Samples.HOSTILE)));
    queues.add(queue);
    commit.add(new Change.PutQueue(queue));
  }

  private void deleteQueue() {
    if (queues.size() < MAX_QUEUES - 1) return;
    QueueDefinition queue = queues.remove(random.nextInt(queues.size()));
    entries.removeIf(entry -> entry.slot().queueId() == queue.id());
    commit.add(new Change.DeleteQueue(queue.id()));
    if (random.nextBoolean()) commit.add(new Change.DeleteAddress(queue.address()));
  }

  private Message newMessage() {
    Header header =
        Samples.header()
            .withPriority(pick(List.of(0, 4, 4, 4, 9)))
            .withExpiresAtMs(random.nextInt(3) == 0 ? EPOCH_MS + random.nextInt(100) : 0)
            .withDeliverAtMs(random.nextInt(5) == 0 ? EPOCH_MS + random.nextInt(100) : 0);
    if (random.nextInt(4) == 0) {
      header =
          header
              .withGroup(Samples.HOSTILE, -1)
              .withDuplicateId(key())
              .withNotes(Map.of("note", Samples.HOSTILE));
    }
    long id = ++lastId;
    if (!staged.isEmpty() && random.nextInt(4) == 0)
      return Samples.large(id, staged.remove(0)).withHeader(header);
    return Samples.message(
        id,
        header,
        new Body.Bytes(Samples.bytes(id, random.nextInt(20) == 0 ? 20_000 : random.nextInt(200))));
  }

  private void route(Message message) {
    int first = random.nextInt(queues.size());
    int count = random.nextInt(3) == 0 ? random.nextInt(1, queues.size() + 1) : 1;
    List<Placement> placements = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long queueId = queues.get((first + i) % queues.size()).id();
      placements.add(
          new Placement(nextSlot(queueId, message), random.nextInt(8) == 0 ? 2 : 0, false));
    }
    enqueue(message, placements);
  }

  private void spill() {
    Message message = newMessage();
    long queueId = random.nextBoolean() ? UNDEFINED_QUEUE : pick(queues).id();
    enqueue(message, List.of(new Placement(nextSlot(queueId, message), 0, true)));
  }

  private void enqueue(Message message, List<Placement> placements) {
    placements.forEach(placement -> entries.add(new Entry(placement, message)));
    commit.add(new Change.Enqueue(message, placements));
  }

  private Slot nextSlot(long queueId, Message message) {
    long dueMs = message.header().deliverAtMs();
    return new Slot(
        queueId, dueMs == 0 ? message.header().priority() : Slot.SCHEDULED_LANE, dueMs, ++lastId);
  }

  private Optional<Entry> take() {
    if (entries.isEmpty()) return Optional.empty();
    return Optional.of(entries.remove(random.nextBoolean() ? 0 : random.nextInt(entries.size())));
  }

  private void move(Entry entry) {
    commit.add(new Change.Remove(entry.slot()));
    route(entry.message().withIdentity(++lastId, EPOCH_MS));
  }

  private void countFailure() {
    if (!entries.isEmpty())
      commit.add(new Change.SetDeliveryCount(pick(entries).slot(), random.nextInt(5)));
  }

  private void stage() {
    LargeBody body =
        new LargeBody(
            ++lastId, (random.nextInt(4) == 0 ? LargeBody.CHUNK_BYTES : 1) + random.nextInt(3));
    staged.add(body);
    bodies.add(body);
    commit.addAll(Samples.chunks(body));
  }

  /** Or tries to drop a body that is in use, which must do nothing. */
  private void abandonUpload() {
    if (bodies.isEmpty()) return;
    LargeBody body = pick(bodies);
    staged.remove(body);
    commit.add(new Change.DropChunks(body.id()));
  }

  private void useOutbox() {
    if (outboxKeys.size() > 2) {
      commit.add(
          new Change.DeleteRecord(
              StoredRecord.OUTBOX_SPACE, outboxKeys.remove(random.nextInt(outboxKeys.size()))));
    }
    StoredRecord record = Samples.outboxRecord(++lastId);
    outboxKeys.add(record.key());
    commit.add(new Change.PutRecord(record));
  }

  private void prepare() {
    List<Message> sends = Stream.generate(this::newMessage).limit(random.nextInt(3)).toList();
    List<Slot> acks = take().stream().map(Entry::slot).toList();
    BranchId id =
        BranchId.of(
            random.nextInt(), Samples.bytes(++lastId, 16), Samples.bytes(0, random.nextInt(3)));
    PreparedBranch branch =
        new PreparedBranch(id, EPOCH_MS - lastId, sends, acks, lastId % 2 == 0 ? "shop" : null);
    branches.add(branch);
    commit.add(new Change.Prepare(branch));
  }

  private void resolve() {
    if (branches.isEmpty()) return;
    PreparedBranch branch = branches.remove(random.nextInt(branches.size()));
    commit.add(new Change.Resolve(branch.id()));
    if (random.nextBoolean()) return;
    branch.acks().forEach(slot -> commit.add(new Change.Remove(slot)));
    branch.sends().forEach(send -> route(send.withIdentity(++lastId, EPOCH_MS)));
  }

  private String key() {
    return pick(KEY_PIECES) + (random.nextBoolean() ? "" : pick(KEY_PIECES));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
