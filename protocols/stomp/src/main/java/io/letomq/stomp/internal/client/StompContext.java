package io.letomq.stomp.internal.client;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Session;
import io.letomq.core.settings.Settings;
import io.letomq.stomp.internal.codec.StompVersion;
import io.letomq.stomp.internal.message.DestinationHeaders;
import io.letomq.transport.frames.OutboundQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of a connected client share. All of them run on its channel's loop.
 *
 * @param clientId null unless the client gave one
 * @param disconnect ends the connection with an ERROR
 */
record StompContext(
    Session session,
    StompVersion version,
    OutboundQueue output,
    @Nullable String clientId,
    Settings settings,
    DestinationHeaders destinations,
    Consumer<BrokerException> disconnect) {}
