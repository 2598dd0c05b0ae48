/** Reading the store, each time from one snapshot that holds every commit so far. */
@NullMarked
package io.letomq.jdbc.internal.read;

import org.jspecify.annotations.NullMarked;
