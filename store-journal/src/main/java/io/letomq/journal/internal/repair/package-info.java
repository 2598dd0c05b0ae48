/** Checks and salvages a journal that may be damaged. */
@NullMarked
package io.letomq.journal.internal.repair;

import org.jspecify.annotations.NullMarked;
