/** Questions about addresses and queues, and requests to make and delete them. */
@NullMarked
package io.letomq.coreprotocol.internal.destination;

import org.jspecify.annotations.NullMarked;
