/**
 * The session API's implementation: it carries requests to the loop and answers back. In each
 * class, fields say which side owns them.
 */
@NullMarked
package io.letomq.core.internal.connection;

import org.jspecify.annotations.NullMarked;
