/** What other modules need of MQTT. */
@NullMarked
package io.letomq.mqtt;

import org.jspecify.annotations.NullMarked;
