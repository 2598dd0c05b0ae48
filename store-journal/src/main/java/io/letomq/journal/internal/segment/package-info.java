/** The format of a segment, and reading segments back at a start. */
@NullMarked
package io.letomq.journal.internal.segment;

import org.jspecify.annotations.NullMarked;
