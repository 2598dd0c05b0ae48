/** The commands that send and receive, as an AMQP client. */
@NullMarked
package io.letomq.cli.internal.client;

import org.jspecify.annotations.NullMarked;
