/** Wires the journal's parts together, and answers reads. */
@NullMarked
package io.letomq.journal.internal;

import org.jspecify.annotations.NullMarked;
