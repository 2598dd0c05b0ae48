/**
 * Turns an Artemis instance's configuration and users into Leto's, and accounts for all that is
 * left.
 */
@NullMarked
package io.letomq.cli.internal.artemis;

import org.jspecify.annotations.NullMarked;
