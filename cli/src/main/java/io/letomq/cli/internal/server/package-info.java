/** Wiring a store, the engine, acceptors and HTTP into one broker. */
@NullMarked
package io.letomq.cli.internal.server;

import org.jspecify.annotations.NullMarked;
