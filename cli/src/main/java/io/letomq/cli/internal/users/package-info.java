/** The users of users.yaml: their password hashes and checking a login against them. */
@NullMarked
package io.letomq.cli.internal.users;

import org.jspecify.annotations.NullMarked;
