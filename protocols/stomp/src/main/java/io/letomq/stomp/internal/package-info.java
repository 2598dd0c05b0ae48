/** STOMP 1.0, 1.1 and 1.2: the protocol's entry point. */
@NullMarked
package io.letomq.stomp.internal;

import org.jspecify.annotations.NullMarked;
