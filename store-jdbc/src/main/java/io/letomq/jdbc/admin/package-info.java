/** What {@code leto db} does. */
@NullMarked
package io.letomq.jdbc.admin;

import org.jspecify.annotations.NullMarked;
