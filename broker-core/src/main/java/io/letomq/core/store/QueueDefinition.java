package io.letomq.core.store;

import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A queue and its binding to an address. Its filter and settings may hold any character.
 *
 * @param user who made it, if a client did
 * @param settings {@link QueueSettings}
 */
public record QueueDefinition(
    long id,
    String name,
    String address,
    RoutingType routingType,
    @Nullable String filter,
    Origin origin,
    @Nullable String user,
    Settings settings) {

  public QueueDefinition withFilter(@Nullable String changed) {
    return new QueueDefinition(id, name, address, routingType, changed, origin, user, settings);
  }

  public QueueDefinition withSettings(Settings changed) {
    return new QueueDefinition(id, name, address, routingType, filter, origin, user, changed);
  }
}
