/** What a DBA asks of a PostgreSQL store: the grants for each role, and a check of the database. */
@NullMarked
package io.letomq.jdbc.admin;

import org.jspecify.annotations.NullMarked;
