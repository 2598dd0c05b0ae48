/** The live node's background jobs. */
@NullMarked
package io.letomq.jdbc.internal.upkeep;

import org.jspecify.annotations.NullMarked;
