/** How commands lay out what they print for people. */
@NullMarked
package io.letomq.cli.internal.output;

import org.jspecify.annotations.NullMarked;
