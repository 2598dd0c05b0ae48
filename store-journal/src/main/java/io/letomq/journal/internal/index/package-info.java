/** What frames say, and where in the journal everything live can be found. */
@NullMarked
package io.letomq.journal.internal.index;

import org.jspecify.annotations.NullMarked;
