/** Where log lines go and what they look like. */
@NullMarked
package io.letomq.cli.internal.logging;

import org.jspecify.annotations.NullMarked;
