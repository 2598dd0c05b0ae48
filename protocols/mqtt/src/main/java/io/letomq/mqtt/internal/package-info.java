/** MQTT 3.1, 3.1.1 and 5: the protocol's entry point. */
@NullMarked
package io.letomq.mqtt.internal;

import org.jspecify.annotations.NullMarked;
