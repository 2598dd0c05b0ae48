/** The queues in which messages wait for each neighbour. */
@NullMarked
package io.letomq.core.internal.cluster.linkqueue;

import org.jspecify.annotations.NullMarked;
