/** The messages that have left their queues, kept in hidden queues of the store. */
@NullMarked
package io.letomq.core.internal.history;

import org.jspecify.annotations.NullMarked;
