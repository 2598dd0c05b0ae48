/** How a command fails: one line and an exit status. */
@NullMarked
package io.letomq.cli.internal.failure;

import org.jspecify.annotations.NullMarked;
