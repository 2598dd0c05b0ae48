/** How a node waits for the store and takes it. */
@NullMarked
package io.letomq.jdbc.internal.lease;

import org.jspecify.annotations.NullMarked;
