/** Chooses the members that a message goes to. */
@NullMarked
package io.letomq.core.internal.cluster.forwarding;

import org.jspecify.annotations.NullMarked;
