/** The AMQP 1.0 type system: reading, checking and writing encoded values. */
@NullMarked
package io.letomq.amqpcodec.types;

import org.jspecify.annotations.NullMarked;
