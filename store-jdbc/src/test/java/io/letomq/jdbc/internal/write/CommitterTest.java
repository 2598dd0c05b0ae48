package io.letomq.jdbc.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CommitterTest {
  private final SimulatedSqlStore simulated = new SimulatedSqlStore(new Random(1));
  private final List<StoreException> losses = new ArrayList<>();
  private final StorageManager store =
      simulated.open(
          new StoreListener() {
            @Override
            public void lost(StoreException cause) {
              losses.add(cause);
            }
          });

  @Test
  void aBackgroundJobThatFailsEndsTheStore() {
    CompletableFuture<Void> waiting = store.commit(List.of(new Change.RaiseMark(7)));

    simulated
        .committer()
        .guarded(
            () -> {
              throw new StackOverflowError();
            })
        .run();
    runToRest();

    assertThat(losses).singleElement().asString().contains("StackOverflowError");
    assertThat(waiting).isCompletedExceptionally();
    assertThat(store.commit(List.of(new Change.RaiseMark(8)))).isCompletedExceptionally();
  }

  @Test
  void aCommitIsEncodedLaterAndNoPartOfOneThatFailsIsSent() {
    CompletableFuture<Void> broken =
        simulated
            .committer()
            .submit(
                group -> {
                  group.apply(List.of(new Change.RaiseMark(7)));
                  throw new IllegalStateException("unencodable");
                });
    assertThat(broken).isNotDone();
    runToRest();

    assertThat(broken).isCompletedExceptionally();
    assertThat(losses).singleElement().asString().contains("unencodable");
    assertThat(store.recover().mark()).isZero();
  }

  @Test
  void closingFinishesTheCommitsThatWait() {
    CompletableFuture<Void> waiting = store.commit(List.of(new Change.RaiseMark(7)));

    store.close();

    assertThat(waiting).isCompletedWithValue(null);
    assertThat(store.recover().mark()).isEqualTo(7);
    assertThat(losses).isEmpty();
  }

  private void runToRest() {
    while (simulated.step()) {}
  }
}
