/** A session's consumers: their deliveries, credit and acknowledgements. */
@NullMarked
package io.letomq.coreprotocol.internal.consume;

import org.jspecify.annotations.NullMarked;
