package io.letomq.coreprotocol.internal.session;

import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.letomq.transport.Endpoint;
import io.letomq.transport.body.UnfinishedSends;
import java.util.function.Consumer;

/**
 * What a session needs of the socket that it shares with others.
 *
 * @param abandon closes the socket, and logs why
 */
public record SessionHost(
    Endpoint endpoint,
    FrameWriter writer,
    ClientNames names,
    UnfinishedSends unfinishedSends,
    Consumer<String> abandon) {}
