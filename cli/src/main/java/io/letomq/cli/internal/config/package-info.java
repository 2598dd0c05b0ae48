/**
 * The YAML files: which keys they have, reading them with errors that name the line, and writing
 * them.
 */
@NullMarked
package io.letomq.cli.internal.config;

import org.jspecify.annotations.NullMarked;
