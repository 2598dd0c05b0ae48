/**
 * The store that keeps messages as rows in a SQL database, with the lease by which nodes share it.
 */
@NullMarked
package io.letomq.jdbc;

import org.jspecify.annotations.NullMarked;
