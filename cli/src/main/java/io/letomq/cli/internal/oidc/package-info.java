/** Logins with the tokens of an OAuth 2 or OpenID Connect issuer. */
@NullMarked
package io.letomq.cli.internal.oidc;

import org.jspecify.annotations.NullMarked;
