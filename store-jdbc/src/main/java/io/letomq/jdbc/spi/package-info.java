/** What a dialect implements, and what it is given to do so. */
@NullMarked
package io.letomq.jdbc.spi;

import org.jspecify.annotations.NullMarked;
