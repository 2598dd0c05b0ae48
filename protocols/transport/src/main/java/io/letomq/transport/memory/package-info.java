/** Charges what a socket holds, in both directions, to the broker's memory budget. */
@NullMarked
package io.letomq.transport.memory;

import org.jspecify.annotations.NullMarked;
