package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.node.SwitchableStore;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import io.letomq.migrations.copy.Copier;
import io.letomq.migrations.copy.CopyException;
import io.letomq.migrations.copy.LiveMove;
import io.letomq.migrations.copy.MoveLimits;
import io.letomq.migrations.copy.Progress;
import io.letomq.testkit.simulation.SimulatedStorage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Three simulated journals, between which the broker is moved again and again while it runs. Most
 * moves meet a fault at one of their steps. After a crash it does what the refusals tell an
 * operator.
 */
final class MovingJournals implements SimulatedStorage {
  enum Fault {
    KILL,
    CANCEL,
    TARGET_DIES,
    TARGET_FAILS_A_SYNC,
    TARGET_FILLS_UP,
    SOURCE_FAILS_A_SYNC,
    PAUSE
  }

  /** What a journal's marks say. */
  enum State {
    IN_SERVICE,
    FENCED,
    CUT_OFF,
    RETIRED,
    UNFINISHED
  }

  static final List<String> STAGES =
      List.of(
          "Preparing", "Copying", "Catching up", "Reading the old store", "Verifying", "Switching");

  /** So small that most moves keep part of their backlog in its file. */
  private static final MoveLimits LIMITS = new MoveLimits(2_000, 1L << 30, 1L << 30, 1_000, 20_000);

  private static final int IDLE_STEPS_A_SECOND = 100;

  private static final StoreListener DEAF = new StoreListener() {};

  private final Random random;
  private final Path backlogFolder;
  private final Consumer<String> happened;
  private final List<SimulatedJournal> journals = new ArrayList<>();

  /** The one that broker.yaml names, and the one that the engine writes to. */
  private SimulatedJournal configured, serving;

  private SimulatedJournal target;
  private SwitchableStore store;
  private LiveMove move;
  private SteppedMove mover;
  private Fault fault;
  private String faultStage = "";
  private int stepsToFault;
  private String stage = "";
  private boolean isDisturbed;
  private int stepsAllowed;
  private int idleSteps;
  private int commitsUnderWay;
  private boolean mayBeFull;
  private boolean isCalm;
  private boolean hasStarted;

  MovingJournals(Random random, Path backlogFolder, Consumer<String> happened) {
    this.random = random;
    this.backlogFolder = backlogFolder;
    this.happened = happened;
    for (int i = 0; i < 3; i++) journals.add(new SimulatedJournal(random, 64 * 1024));
    configured = journals.get(0);
  }

  @Override
  public StorageManager open(StoreListener listener) {
    if (target != null) followTheMarks();
    serving = configured;
    commitsUnderWay = 0;
    hasStarted = false;

    try {
      store = new SwitchableStore(serving::open, listener);
    } catch (InterruptedException impossible) {
      throw new AssertionError(impossible);
    }
    return observed(
        store,
        this::beforeEnginesCall,
        (method, answer) -> {
          if (!method.equals("commit")) return;
          commitsUnderWay++;
          SwitchableStore own = store;
          answer.whenComplete((done, failure) -> commitsUnderWay -= own.equals(store) ? 1 : 0);
          stepsAllowed += random.nextInt(12);
        });
  }

  private void beforeEnginesCall(String method, Object[] arguments) {
    if (!method.equals("close") || mover == null) return;
    isDisturbed = true;
    move.cancel();
    mend();
    while (mover != null && !isKilled()) {
      if (!stepJournal()) stepMove();
    }
    if (mover != null) kill();
  }

  private void followTheMarks() {
    State state = stateOf(configured);
    State ofTarget = stateOf(target);
    happened.accept("a start on " + state + ", with the target " + ofTarget);
    if (state == State.CUT_OFF) {
      try (StorageManager source = atRest(configured, Purpose.UPDATE)) {
        new Copier(Progress.UNWATCHED).migrate(source, () -> atRest(target, Purpose.WRITE), "it");
      }
      assertThat(stateOf(configured)).isEqualTo(State.RETIRED);
    } else if (state != State.RETIRED && ofTarget == State.IN_SERVICE) {
      try (StorageManager unused = atRest(target, Purpose.WRITE)) {
        assertThat(unused.recover().queues()).as("in a second store in service").isEmpty();
      }
    }
    if (state == State.CUT_OFF || state == State.RETIRED) configured = target;
    target = null;
    journals.forEach(SimulatedJournal::kill);
  }

  private State stateOf(SimulatedJournal journal) {
    try (StorageManager opened = atRest(journal, Purpose.WRITE)) {
      Set<String> keys =
          opened.readRecords(StoredRecord.STORE_SPACE, "", 100).join().stream()
              .map(StoredRecord::key)
              .collect(Collectors.toSet());
      boolean fenced = keys.contains(StoredRecord.FENCED_KEY);
      if (keys.contains(StoredRecord.SUCCESSOR_KEY)) return fenced ? State.CUT_OFF : State.RETIRED;
      if (keys.contains(StoredRecord.INCOMPLETE_KEY)) return State.UNFINISHED;
      return fenced ? State.FENCED : State.IN_SERVICE;
    }
  }

  private static StorageManager atRest(SimulatedJournal journal, Purpose purpose) {
    journal.disk().makeRoom();
    return observed(
        journal.open(purpose, journal.disk().mount(), DEAF),
        (method, arguments) -> {},
        (method, answer) -> journal.runToRest());
  }

  @Override
  public boolean step() {
    if (isKilled()) return false;
    if (mover == null && hasStarted && !isCalm && !mayBeFull && stepsAllowed > 0) beginMove();
    if (mover != null && stepsAllowed > 0 && mover.hasItsAnswer() && random.nextInt(3) == 0)
      return stepMove();
    if (stepJournal()) return true;
    // Commits that wait for nothing else are held, and no round may end in a hold.
    return mover != null && (stepsAllowed > 0 || (commitsUnderWay > 0 && !mayBeFull)) && stepMove();
  }

  private boolean stepJournal() {
    int first = random.nextInt(journals.size());
    for (int i = 0; i < journals.size(); i++) {
      if (journals.get((first + i) % journals.size()).step()) return true;
    }
    return false;
  }

  private void beginMove() {
    List<SimulatedJournal> others = new ArrayList<>(journals);
    others.remove(serving);
    SimulatedJournal next = others.get(random.nextInt(others.size()));
    target = next;
    stage = "";
    isDisturbed = false;
    fault =
        random.nextInt(4) == 0
            ? null
            : Fault.values()[Math.max(0, random.nextInt(-3, Fault.values().length))];
    faultStage = STAGES.get(Math.min(STAGES.size() - 1, random.nextInt(2 * STAGES.size())));
    stepsToFault = random.nextInt(faultStage.equals("Switching") ? 14 : 5);
    mover = new SteppedMove();
    move =
        new LiveMove(
            store,
            (purpose, listener) -> openTarget(next, purpose, listener),
            "it",
            backlogFolder,
            (name, entryCount) -> {
              stage = name;
              return entries -> {};
            },
            LIMITS,
            mover);
    mover.start(move::run);
  }

  private StorageManager openTarget(
      SimulatedJournal next, Purpose purpose, StoreListener listener) {
    Change inService =
        new Change.DeleteRecord(StoredRecord.STORE_SPACE, StoredRecord.INCOMPLETE_KEY);
    return observed(
        next.open(purpose, next.disk().mount(), listener),
        (method, arguments) -> {
          if (purpose == Purpose.SERVE
              && method.equals("commit")
              && ((List<?>) arguments[0]).contains(inService)) serving = next;
        },
        (method, answer) -> {});
  }

  private boolean stepMove() {
    stepsAllowed = Math.max(0, stepsAllowed - 1);
    long passedMs = mover.hasItsAnswer() ? random.nextInt(3) : 10;
    if (fault != null && stage.equals(faultStage) && stepsToFault-- == 0) passedMs += strike();
    if (isKilled()) return true;
    // A journal that was full looks for room once a second, and the move may be waiting for that.
    idleSteps = mover.hasItsAnswer() ? 0 : idleSteps + 1;
    if (idleSteps % IDLE_STEPS_A_SECOND == IDLE_STEPS_A_SECOND - 1) serving.passSecond();
    mover.step(passedMs);
    if (mover.hasEnded() && !isKilled()) judgeMove();
    return true;
  }

  /** Returns how long the move's thread stands still. */
  private long strike() {
    happened.accept(fault + " while " + stage);
    isDisturbed = true;
    switch (fault) {
      case KILL -> journals.forEach(SimulatedJournal::kill);
      case CANCEL -> move.cancel();
      case TARGET_DIES -> target.disk().killAfter(random.nextInt(4));
      case TARGET_FAILS_A_SYNC -> target.disk().failNextSync();
      case TARGET_FILLS_UP -> {
        mayBeFull = true;
        target.disk().fillUp();
        target.passSecond();
      }
      case SOURCE_FAILS_A_SYNC -> configured.disk().failNextSync();
      case PAUSE -> {
        return 2 * LIMITS.holdMs();
      }
    }
    return 0;
  }

  private void judgeMove() {
    Throwable failure = mover.failure();
    mover = null;
    stepsAllowed = -random.nextInt(20);
    if (failure == null) {
      happened.accept("a move");
      assertThat(serving).isSameAs(target);
      configured = target;
      target = null;
    } else if (!(failure instanceof CopyException) || !isExplained(failure.getMessage())) {
      throw new AssertionError("the move failed: " + failure, failure);
    } else {
      happened.accept("a move that gave up");
      assertThat(failure.getMessage().contains("stays on its old store"))
          .isEqualTo(serving.equals(configured));
      // Its engine is about to hear that the store is lost.
      if (!serving.equals(configured)) stepsAllowed = Integer.MIN_VALUE;
    }
  }

  /** A sync that is to fail may have been waiting for its turn since before the move. */
  private boolean isExplained(String failure) {
    return failure.contains("Input/output error") || (isDisturbed && !failure.contains("differs"));
  }

  @Override
  public <T> T readingAtOnce(Supplier<T> action) {
    return serving.readingAtOnce(action);
  }

  @Override
  public String injectFault() {
    isDisturbed = true;
    mayBeFull = true;
    return serving.injectFault();
  }

  @Override
  public boolean explains(StoreException loss) {
    return serving.explains(loss);
  }

  @Override
  public void mend() {
    hasStarted = true;
    mayBeFull = false;

    for (SimulatedJournal journal : journals) journal.disk().makeRoom();
    serving.mend();
    if (mover != null) target.mend();
  }

  @Override
  public void calm() {
    isCalm = true;
    fault = null;
    journals.forEach(SimulatedJournal::calm);
  }

  @Override
  public void kill() {
    journals.forEach(SimulatedJournal::kill);
    if (mover != null) mover.kill();
    mover = null;
    stepsAllowed = 0;
  }

  @Override
  public boolean isKilled() {
    return serving.isKilled();
  }

  @Override
  public void betweenProcesses() {
    if (random.nextBoolean()) journals.forEach(journal -> journal.disk().cutPower());
  }

  private static StorageManager observed(
      StorageManager store,
      BiConsumer<String, Object[]> before,
      BiConsumer<String, CompletableFuture<?>> after) {
    return (StorageManager)
        Proxy.newProxyInstance(
            StorageManager.class.getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              before.accept(method.getName(), arguments);
              try {
                Object result = method.invoke(store, arguments);
                if (result instanceof CompletableFuture<?> answer)
                  after.accept(method.getName(), answer);
                return result;
              } catch (InvocationTargetException failure) {
                throw failure.getTargetException();
              }
            });
  }
}
