/** Who may use, make and delete addresses and queues. */
@NullMarked
package io.letomq.core.internal.access;

import org.jspecify.annotations.NullMarked;
