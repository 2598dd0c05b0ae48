/** Appends commits, keeps spare files ready and wins space back. */
@NullMarked
package io.letomq.journal.internal.write;

import org.jspecify.annotations.NullMarked;
