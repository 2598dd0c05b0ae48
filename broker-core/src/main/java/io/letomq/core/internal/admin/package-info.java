/** The one service behind every way of managing the broker. Owned by the loop. */
@NullMarked
package io.letomq.core.internal.admin;

import org.jspecify.annotations.NullMarked;
