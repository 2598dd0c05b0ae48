/** Management messages as Artemis's clients write them: resources, attributes and operations. */
@NullMarked
package io.letomq.managementprotocol.internal;

import org.jspecify.annotations.NullMarked;
