package io.letomq.core.plugin;

/**
 * Who sends or consumes. What does not apply is empty.
 *
 * @param connectionId as operators see it
 * @param user empty for the broker itself, as in a bridge or the outbox
 * @param protocol such as "amqp"; "outbox" for a row of that, and "operator" for a send through the
 *     API
 */
public record ClientInfo(
    String connectionId, String user, String clientId, String protocol, String remoteAddress) {}
