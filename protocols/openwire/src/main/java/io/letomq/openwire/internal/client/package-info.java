/** One connected OpenWire client: its login, sends, consumers and transactions. */
@NullMarked
package io.letomq.openwire.internal.client;

import org.jspecify.annotations.NullMarked;
