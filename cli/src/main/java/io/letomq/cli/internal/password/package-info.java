/** Getting passwords into commands without showing them to other users of the machine. */
@NullMarked
package io.letomq.cli.internal.password;

import org.jspecify.annotations.NullMarked;
