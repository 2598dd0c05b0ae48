/** The journal's folder: its files, their sizes and their failures. */
@NullMarked
package io.letomq.journal.internal.disk;

import org.jspecify.annotations.NullMarked;
