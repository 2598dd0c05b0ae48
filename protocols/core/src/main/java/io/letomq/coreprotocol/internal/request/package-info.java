/** The requests of a client that have many fields, decoded. */
@NullMarked
package io.letomq.coreprotocol.internal.request;

import org.jspecify.annotations.NullMarked;
