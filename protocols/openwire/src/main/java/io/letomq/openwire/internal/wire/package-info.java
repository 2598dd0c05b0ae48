/** OpenWire's frames, read and written with ActiveMQ's marshallers, and its values. */
@NullMarked
package io.letomq.openwire.internal.wire;

import org.jspecify.annotations.NullMarked;
