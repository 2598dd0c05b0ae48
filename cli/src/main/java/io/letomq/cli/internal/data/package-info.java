/** {@code leto data}: listing, checking and moving the contents of a stopped store. */
@NullMarked
package io.letomq.cli.internal.data;

import org.jspecify.annotations.NullMarked;
