/** How changes become rows, and are committed once and in order. */
@NullMarked
package io.letomq.jdbc.internal.write;

import org.jspecify.annotations.NullMarked;
