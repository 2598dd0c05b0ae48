/** The commands that make, run and stop an instance and edit its users. */
@NullMarked
package io.letomq.cli.internal.command;

import org.jspecify.annotations.NullMarked;
