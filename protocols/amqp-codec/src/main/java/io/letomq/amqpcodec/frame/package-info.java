/** AMQP 1.0 frames and the performatives in them, for either end of a connection. */
@NullMarked
package io.letomq.amqpcodec.frame;

import org.jspecify.annotations.NullMarked;
