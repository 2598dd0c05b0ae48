/** The one way in: permission, room, and then routing. */
@NullMarked
package io.letomq.core.internal.intake;

import org.jspecify.annotations.NullMarked;
