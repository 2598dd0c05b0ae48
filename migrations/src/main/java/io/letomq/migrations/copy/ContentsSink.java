package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import java.util.function.Consumer;

/** Takes the changes of {@link Contents}, which add to a store and never take away. */
public interface ContentsSink extends Change.Target, Consumer<Change> {
  @Override
  default void accept(Change change) {
    change.applyTo(this);
  }

  @Override
  default void deleteAddress(Change.DeleteAddress change) {
    throw notAnAddition(change);
  }

  @Override
  default void deleteQueue(Change.DeleteQueue change) {
    throw notAnAddition(change);
  }

  @Override
  default void remove(Change.Remove change) {
    throw notAnAddition(change);
  }

  @Override
  default void setDeliveryCount(Change.SetDeliveryCount change) {
    throw notAnAddition(change);
  }

  @Override
  default void dropChunks(Change.DropChunks change) {
    throw notAnAddition(change);
  }

  @Override
  default void deleteRecord(Change.DeleteRecord change) {
    throw notAnAddition(change);
  }

  @Override
  default void resolve(Change.Resolve change) {
    throw notAnAddition(change);
  }

  private static IllegalArgumentException notAnAddition(Change change) {
    return new IllegalArgumentException(change + " cannot be part of a store's contents");
  }
}
