/** Embedded H2. */
@NullMarked
package io.letomq.jdbc.internal.h2;

import org.jspecify.annotations.NullMarked;
