/** What applications send in SQL: their outbox, which the broker drains. */
@NullMarked
package io.letomq.jdbc.internal.inbox;

import org.jspecify.annotations.NullMarked;
