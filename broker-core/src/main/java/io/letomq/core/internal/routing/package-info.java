/** From an address to its queues: diverts, wildcards, duplicates and dead letters. */
@NullMarked
package io.letomq.core.internal.routing;

import org.jspecify.annotations.NullMarked;
