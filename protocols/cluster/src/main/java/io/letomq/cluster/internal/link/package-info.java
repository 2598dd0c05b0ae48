/** Outgoing AMQP connections to other brokers, and the queues that are moved over them. */
@NullMarked
package io.letomq.cluster.internal.link;

import org.jspecify.annotations.NullMarked;
