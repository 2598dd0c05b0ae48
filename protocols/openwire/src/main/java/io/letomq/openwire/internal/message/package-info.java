/** OpenWire's messages as they are stored, and any stored message as an OpenWire client gets it. */
@NullMarked
package io.letomq.openwire.internal.message;

import org.jspecify.annotations.NullMarked;
