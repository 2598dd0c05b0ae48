package io.letomq.it.migration;

import io.letomq.cli.internal.instance.Instance;
import io.letomq.core.message.Body;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.testkit.store.Samples;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Makes an instance whose journal holds a deep queue, much faster than a client could. */
final class FilledJournal {
  private static final int MESSAGE_BYTES = 1024;
  private static final int BATCH = 2000;

  private FilledJournal() {}

  static BrokerProcess with(int messages) throws IOException, InterruptedException {
    BrokerProcess broker =
        BrokerProcess.on(Store.JOURNAL)
            .withoutLeakDetection()
            .heap("128m")
            .javaOptions("-XX:TieredStopAtLevel=4")
            .create();
    try (StorageManager store =
        new Instance(broker.instance())
            .configuration()
            .openStore(Purpose.WRITE, new StoreListener() {})) {
      store.recover();
      List<Change> batch =
          new ArrayList<>(
              List.of(
                  new Change.RaiseMark(messages + 1L),
                  Samples.address(Samples.ADDRESS),
                  Samples.queue(1, Samples.ADDRESS)));
      for (long id = 2; id < messages + 2L; id++) {
        batch.add(
            Samples.enqueue(
                Samples.message(
                    id, Samples.header(), new Body.Bytes(Samples.bytes(id, MESSAGE_BYTES))),
                Samples.slot(1, id)));
        if (batch.size() < BATCH) continue;
        store.commit(batch).join();
        batch = new ArrayList<>();
      }
      store.commit(batch).join();
    }
    return broker;
  }
}
