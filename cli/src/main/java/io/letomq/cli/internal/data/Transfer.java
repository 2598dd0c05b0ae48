package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.console.StoreTransfers.Kind;
import io.letomq.console.StoreTransfers.State;
import io.letomq.console.StoreTransfers.TransferView;
import io.letomq.migrations.copy.Progress;
import java.util.List;
import java.util.function.BooleanSupplier;

/** What the API shows of one export or migration. Its own thread reports, and any may look. */
final class Transfer implements Progress {
  private final long id;
  private final Kind kind;
  private final String target;
  private State state = State.RUNNING;
  private String stage = "Preparing";
  private long done;
  private long total = -1;
  private List<String> report = List.of();
  private String problem = "";
  private BooleanSupplier stopper = () -> true;
  private boolean cancelled;

  Transfer(long id, Kind kind, String target) {
    this.id = id;
    this.kind = kind;
    this.target = target;
  }

  @Override
  public synchronized Stage begin(String name, long entryCount) {
    stage = name;
    total = entryCount;
    done = 0;
    return this::advance;
  }

  /** The action stops the work, and says whether that was still possible. It must not block. */
  synchronized void onCancel(BooleanSupplier action) {
    stopper = action;
    if (cancelled) cancel();
  }

  synchronized void cancel() {
    if (state == State.RUNNING) cancelled = stopper.getAsBoolean() || cancelled;
  }

  synchronized void succeed(List<String> lines) {
    report = List.copyOf(lines);
    end(State.DONE);
  }

  synchronized void fail(Throwable failure) {
    problem = Secrets.maskUrls(Failure.of(failure).message());
    end(cancelled ? State.CANCELLED : State.FAILED);
  }

  synchronized TransferView view() {
    return new TransferView(id, kind, target, state, stage, done, total, report, problem);
  }

  private void end(State outcome) {
    state = outcome;
    stopper = () -> false;
  }

  private synchronized void advance(int entries) {
    done += entries;
  }
}
