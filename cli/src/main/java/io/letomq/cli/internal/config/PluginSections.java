package io.letomq.cli.internal.config;

import io.letomq.core.connector.ConnectorService;
import io.letomq.core.plugin.Interceptor;
import io.letomq.core.plugin.Plugin;
import io.letomq.core.plugin.PluginException;
import io.letomq.core.plugin.PluginGuard;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Setting;
import java.lang.reflect.Constructor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of broker.yaml that name a class from the instance's lib/. */
final class PluginSections {
  private static final Setting<String> NAME = Setting.text("name", "", "Its name.");
  private static final Setting<String> CLASS_NAME =
      Setting.text("class-name", "", "The class's full name.");
  private static final Setting<String> KEY = Setting.text("key", "", "The property's name.");
  private static final Setting<String> VALUE = Setting.secret("value", "Its value.");
  private static final Section PROPERTIES =
      Section.list(
          "properties", "What the class is configured with.", List.of(KEY), List.of(VALUE));

  static final Section TRANSFORMER =
      Section.mapping(
          "transformer",
          "An io.letomq.core.plugin.Transformer that changes each message.",
          List.of(CLASS_NAME),
          PROPERTIES);
  static final Section CONNECTOR_SERVICES =
      Section.list(
          "connector-services",
          "Each an io.letomq.core.connector.ConnectorService, which runs while this node is live.",
          List.of(NAME, CLASS_NAME),
          List.of(),
          PROPERTIES);

  private static final Setting<String> MATCH =
      Setting.text(
          "match",
          "",
          "The addresses whose messages it sees, as a name or a pattern. By default, all.");

  static final Section INTERCEPTORS =
      Section.list(
          "interceptors",
          "Each an io.letomq.core.plugin.Interceptor, which checks sends and observes clients. They are asked in this order.",
          List.of(NAME, CLASS_NAME),
          List.of(MATCH),
          PROPERTIES);

  private PluginSections() {}

  static BrokerConfig.Interception interceptor(Block entry) {
    return new BrokerConfig.Interception(entry.get(MATCH), load(entry, Interceptor.class));
  }

  static @Nullable Transformer transformer(Block divert) {
    return divert.has(TRANSFORMER) ? load(divert.child(TRANSFORMER), Transformer.class) : null;
  }

  static Map<String, ConnectorService> connectorServices(Block root) {
    Map<String, ConnectorService> services = new LinkedHashMap<>();
    root.entries(CONNECTOR_SERVICES)
        .forEach(entry -> services.put(entry.get(NAME), load(entry, ConnectorService.class)));
    return services;
  }

  private static <T extends Plugin> T load(Block entry, Class<T> kind) {
    String name = entry.get(CLASS_NAME);
    Map<String, String> properties = new LinkedHashMap<>();
    entry
        .entries(PROPERTIES)
        .forEach(property -> properties.put(property.get(KEY), property.get(VALUE)));
    PluginGuard guard = new PluginGuard("The plug-in " + name, PluginGuard.START_DEADLINE);
    T plugin;
    try {
      // In an embedded broker, that loader is the application's.
      Class<?> named = Class.forName(name, false, Plugin.class.getClassLoader());
      if (!kind.isAssignableFrom(named))
        throw entry.error(
            CLASS_NAME.name(), "%s must implement %s".formatted(name, kind.getName()));
      Constructor<? extends T> constructor = named.asSubclass(kind).getConstructor();
      plugin = guard.await(constructor::newInstance);
    } catch (ReflectiveOperationException | LinkageError | PluginException unusable) {
      throw entry.error(
          CLASS_NAME.name(),
          "cannot load '%s' (%s). It needs a public constructor, and its jar must be in the instance's lib/ when the broker starts"
              .formatted(name, rootOf(unusable)));
    }
    try {
      return guard.await(
          () -> {
            plugin.configure(properties);
            return plugin;
          });
    } catch (PluginException failure) {
      Throwable why =
          failure.getCause() instanceof IllegalArgumentException refusal ? refusal : failure;
      throw entry.error(PROPERTIES.key(), Secrets.maskUrls(String.valueOf(why.getMessage())));
    }
  }

  private static Throwable rootOf(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : rootOf(cause);
  }
}
