package io.letomq.coreprotocol.internal.session;

import io.letomq.core.message.Destination;

/** An address as the client wrote it, and what it means. */
public record ClientAddress(String clientName, Destination destination) {}
