package io.letomq.testkit.simulation;

import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.function.Supplier;

/** A real store on a fake disk or database, whose threads the simulation steps. */
public interface SimulatedStorage {
  /** Opens the store as a new process would. */
  StorageManager open(StoreListener listener);

  /** Runs one task of one thread; false if none has any. */
  boolean step();

  /** Within the action, a read is answered before its call returns. */
  <T> T readingAtOnce(Supplier<T> action);

  /** Causes a fault, now or soon, and names it. */
  String injectFault();

  /** Whether such a fault explains why the store was lost. */
  boolean explains(StoreException loss);

  /** Ends any fault that would hold commits up for good, and lets a second pass. */
  void mend();

  /** Calls off the faults that are yet to strike. */
  void calm();

  /** Ends the process that has the store. */
  void kill();

  boolean isKilled();

  /** What may happen between two processes, such as a power cut. */
  void betweenProcesses();
}
