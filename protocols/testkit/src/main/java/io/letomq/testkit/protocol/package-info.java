/** Runs a protocol on the manual clock, without a socket. */
@NullMarked
package io.letomq.testkit.protocol;

import org.jspecify.annotations.NullMarked;
