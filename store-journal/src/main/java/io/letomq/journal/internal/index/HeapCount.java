package io.letomq.journal.internal.index;

/** The heap that the parts of an index take together. Owned by the writer. */
final class HeapCount {
  long bytes;
}
