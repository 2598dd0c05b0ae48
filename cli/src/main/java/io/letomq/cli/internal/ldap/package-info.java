/** Logins that LDAP or Active Directory checks. */
@NullMarked
package io.letomq.cli.internal.ldap;

import org.jspecify.annotations.NullMarked;
