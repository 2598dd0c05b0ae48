/**
 * Bodies on their way between protocols: converted, flattened, and taken in or read piece by piece.
 */
@NullMarked
package io.letomq.transport.body;

import org.jspecify.annotations.NullMarked;
