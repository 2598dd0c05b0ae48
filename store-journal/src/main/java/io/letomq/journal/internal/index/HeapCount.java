package io.letomq.journal.internal.index;

/** The heap that the parts of an index take together. Owned by the writer. */
final class HeapCount {
  long bytes;

  /** What only the latest frozen copy of the index still refers to. */
  long frozenBytes;
}
