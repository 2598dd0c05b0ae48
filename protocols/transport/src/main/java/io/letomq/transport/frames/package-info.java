/** What a protocol needs to read frames from a socket and write them to it. */
@NullMarked
package io.letomq.transport.frames;

import org.jspecify.annotations.NullMarked;
