/** What lets a link between brokers bring each message once. */
@NullMarked
package io.letomq.core.internal.link;

import org.jspecify.annotations.NullMarked;
