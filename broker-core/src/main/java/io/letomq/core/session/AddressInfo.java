package io.letomq.core.session;

import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.Set;

/**
 * An address at one moment.
 *
 * @param routingTypes empty if it does not exist
 * @param consumedAs the routing type of a consumer that states none
 * @param settings the {@link AddressSettings} that hold for it, whether it exists or not
 */
public record AddressInfo(
    String name,
    boolean exists,
    Set<RoutingType> routingTypes,
    RoutingType consumedAs,
    List<String> queues,
    Settings settings) {}
