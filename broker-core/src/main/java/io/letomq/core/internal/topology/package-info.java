/** The addresses and queues that exist. */
@NullMarked
package io.letomq.core.internal.topology;

import org.jspecify.annotations.NullMarked;
