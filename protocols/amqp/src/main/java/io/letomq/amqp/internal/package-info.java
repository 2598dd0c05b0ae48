/** The broker's end of AMQP connections, sessions and links, over the session API. */
@NullMarked
package io.letomq.amqp.internal;

import org.jspecify.annotations.NullMarked;
