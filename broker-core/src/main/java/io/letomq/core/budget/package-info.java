/** Public API: the one account of memory, which protocols and stores draw on too. */
@NullMarked
package io.letomq.core.budget;

import org.jspecify.annotations.NullMarked;
