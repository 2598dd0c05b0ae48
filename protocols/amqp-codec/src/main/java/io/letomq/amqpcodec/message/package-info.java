/**
 * AMQP messages: checking those that arrive, reading them into the neutral model, and writing
 * deliveries.
 */
@NullMarked
package io.letomq.amqpcodec.message;

import org.jspecify.annotations.NullMarked;
