/**
 * What the sources of logins share that ask another server: a directory, or an issuer of tokens.
 */
@NullMarked
package io.letomq.cli.internal.identity;

import org.jspecify.annotations.NullMarked;
