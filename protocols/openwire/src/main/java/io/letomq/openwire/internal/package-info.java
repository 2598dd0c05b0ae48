/** OpenWire, the protocol of ActiveMQ's clients: the protocol's entry point. */
@NullMarked
package io.letomq.openwire.internal;

import org.jspecify.annotations.NullMarked;
