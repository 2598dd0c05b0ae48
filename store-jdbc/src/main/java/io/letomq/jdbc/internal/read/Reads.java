package io.letomq.jdbc.internal.read;

import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.LockSet;
import java.util.concurrent.CompletableFuture;

/** Runs reads on other threads, each within one snapshot of the database. */
public interface Reads {
  <T> CompletableFuture<T> read(LockSet tables, Database.Work<T> work);
}
