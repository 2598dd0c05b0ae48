/** A store's database: its dialect, its transactions and the meaning of its errors. */
@NullMarked
package io.letomq.jdbc.internal.database;

import org.jspecify.annotations.NullMarked;
