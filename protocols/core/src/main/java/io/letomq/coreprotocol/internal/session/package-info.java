/** What the parts of a session share: its channel, its login and its transactions. */
@NullMarked
package io.letomq.coreprotocol.internal.session;

import org.jspecify.annotations.NullMarked;
