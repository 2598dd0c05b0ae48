package io.letomq.coreprotocol.internal;

import io.letomq.core.message.Destination;

/** An address as the client wrote it, and what it means. */
record ClientAddress(String clientName, Destination destination) {}
