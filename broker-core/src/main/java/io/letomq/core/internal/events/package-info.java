/** The notifications that the broker publishes about itself. */
@NullMarked
package io.letomq.core.internal.events;

import org.jspecify.annotations.NullMarked;
