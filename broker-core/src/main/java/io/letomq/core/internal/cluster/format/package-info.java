/** What members store and send to each other, as values and as bytes. */
@NullMarked
package io.letomq.core.internal.cluster.format;

import org.jspecify.annotations.NullMarked;
