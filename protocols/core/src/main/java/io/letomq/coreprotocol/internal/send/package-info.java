/** A session's producers: their sends and their credit. */
@NullMarked
package io.letomq.coreprotocol.internal.send;

import org.jspecify.annotations.NullMarked;
