/** PostgreSQL. */
@NullMarked
package io.letomq.jdbc.internal.postgres;

import org.jspecify.annotations.NullMarked;
