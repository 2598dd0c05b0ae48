package io.letomq.core.store;

import io.letomq.core.message.Message;
import java.util.List;

/**
 * One step of a commit. Deleting, removing or updating what is not there does nothing.
 *
 * <p>A large body lives from its first {@link PutChunk} until the end of the commit after which no
 * entry or prepared branch refers to it any more, having done so before or during that commit.
 */
public sealed interface Change {
  /**
   * Java 17 has no exhaustive switch over types. This way a store that misses a new change fails to
   * compile.
   */
  interface Target {
    void raiseMark(RaiseMark change);

    void putAddress(PutAddress change);

    void deleteAddress(DeleteAddress change);

    void putQueue(PutQueue change);

    void deleteQueue(DeleteQueue change);

    void enqueue(Enqueue change);

    void remove(Remove change);

    void setDeliveryCount(SetDeliveryCount change);

    void putChunk(PutChunk change);

    void dropChunks(DropChunks change);

    void putRecord(PutRecord change);

    void deleteRecord(DeleteRecord change);

    void prepare(Prepare change);

    void resolve(Resolve change);
  }

  void applyTo(Target target);

  /**
   * Promises that no id or position above the mark is in use, so that none is reused after a
   * restart.
   */
  record RaiseMark(long mark) implements Change {
    @Override
    public void applyTo(Target target) {
      target.raiseMark(this);
    }
  }

  /** Adds the address, or replaces the one of that name. */
  record PutAddress(AddressDefinition address) implements Change {
    @Override
    public void applyTo(Target target) {
      target.putAddress(this);
    }
  }

  /** Deletes an address that has no queue left. */
  record DeleteAddress(String name) implements Change {
    @Override
    public void applyTo(Target target) {
      target.deleteAddress(this);
    }
  }

  /** Adds the queue, or replaces the definition with that id. */
  record PutQueue(QueueDefinition queue) implements Change {
    @Override
    public void applyTo(Target target) {
      target.putQueue(this);
    }
  }

  /**
   * Deletes a queue, defined or not, and all its entries. Its id is never used again; its name may
   * be at once.
   */
  record DeleteQueue(long queueId) implements Change {
    @Override
    public void applyTo(Target target) {
      target.deleteQueue(this);
    }
  }

  /**
   * Adds a message to one or more queues, storing it once. No other enqueue has the same message
   * id.
   */
  record Enqueue(Message message, List<Placement> placements) implements Change {
    @Override
    public void applyTo(Target target) {
      target.enqueue(this);
    }
  }

  /** Removes an entry. A message goes with its last one. */
  record Remove(Slot slot) implements Change {
    @Override
    public void applyTo(Target target) {
      target.remove(this);
    }
  }

  /** Notes an entry's failed deliveries. */
  record SetDeliveryCount(Slot slot, int deliveryCount) implements Change {
    @Override
    public void applyTo(Target target) {
      target.setDeliveryCount(this);
    }
  }

  /** Stages a chunk of a large body, before any message refers to it. */
  @SuppressWarnings("ArrayRecordComponent") // Handed over, never compared.
  record PutChunk(long largeBodyId, int index, byte[] bytes) implements Change {
    @Override
    public void applyTo(Target target) {
      target.putChunk(this);
    }
  }

  /**
   * Drops a large body at the end of this commit, unless an entry or a prepared branch then refers
   * to it.
   */
  record DropChunks(long largeBodyId) implements Change {
    @Override
    public void applyTo(Target target) {
      target.dropChunks(this);
    }
  }

  /** The changes that protocols may make. */
  sealed interface ToRecord extends Change {}

  /** Adds the record, or replaces the one with that space and key. */
  record PutRecord(StoredRecord record) implements ToRecord {
    public PutRecord(String space, String key, byte[] value) {
      this(new StoredRecord(space, key, value));
    }

    @Override
    public void applyTo(Target target) {
      target.putRecord(this);
    }
  }

  /** Deletes a record. */
  record DeleteRecord(String space, String key) implements ToRecord {
    @Override
    public void applyTo(Target target) {
      target.deleteRecord(this);
    }
  }

  /** Keeps an XA branch. An earlier branch with its id must have been resolved. */
  record Prepare(PreparedBranch branch) implements Change {
    @Override
    public void applyTo(Target target) {
      target.prepare(this);
    }
  }

  /** Forgets an XA branch. Its outcome is the other changes of the same commit. */
  record Resolve(BranchId id) implements Change {
    @Override
    public void applyTo(Target target) {
      target.resolve(this);
    }
  }
}
