/** The commands that manage a running broker through its HTTP API. */
@NullMarked
package io.letomq.cli.internal.manage;

import org.jspecify.annotations.NullMarked;
