/** The journal's threads, which a test can replace. */
@NullMarked
package io.letomq.journal.internal.threads;

import org.jspecify.annotations.NullMarked;
