/** The {@code leto db} commands: the JDBC store's schema, and queries on it. */
@NullMarked
package io.letomq.cli.internal.db;

import org.jspecify.annotations.NullMarked;
