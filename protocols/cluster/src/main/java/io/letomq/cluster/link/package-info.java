/** What a link to another broker moves, and how it gets there. */
@NullMarked
package io.letomq.cluster.link;

import org.jspecify.annotations.NullMarked;
