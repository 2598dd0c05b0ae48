/** What this member knows of the others, their queues and the ways to them. */
@NullMarked
package io.letomq.core.internal.cluster.state;

import org.jspecify.annotations.NullMarked;
