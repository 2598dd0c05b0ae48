package io.letomq.core.settings;

import io.letomq.core.message.RoutingType;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.plugin.Interceptor;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.security.Permission;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Everything that the engine is told by the configuration. Start from {@link #DEFAULT}. */
public final class BrokerConfig implements Cloneable {
  /** Settings for whatever matches: a wildcard pattern for addresses, a name for users. */
  public record Rule(String match, Settings settings) {}

  /** The roles that hold each permission on the addresses that match. */
  public record SecurityRule(String match, Map<Permission, Set<String>> roles) {}

  /** A configured address. Its routing types include those of its queues. */
  public record Address(String name, Set<RoutingType> routingTypes, List<Queue> queues) {}

  /** A configured queue, with {@link QueueSettings}. */
  public record Queue(
      String name,
      RoutingType routingType,
      @Nullable String filter,
      boolean durable,
      Settings settings) {}

  /** The routing type that a diverted message gets. */
  public enum DivertRouting {
    STRIP,
    PASS,
    ANYCAST,
    MULTICAST;

    /** What a message gets that had this type. */
    public @Nullable RoutingType applyTo(@Nullable RoutingType before) {
      return switch (this) {
        case STRIP -> null;
        case PASS -> before;
        case ANYCAST -> RoutingType.ANYCAST;
        case MULTICAST -> RoutingType.MULTICAST;
      };
    }
  }

  /** Copies, or if exclusive moves, matching messages to another address. */
  public record Divert(
      String name,
      String address,
      String forwardingAddress,
      @Nullable String filter,
      boolean exclusive,
      DivertRouting routingType,
      @Nullable Transformer transformer) {
    public Divert(
        String name,
        String address,
        String forwardingAddress,
        @Nullable String filter,
        boolean exclusive,
        DivertRouting routingType) {
      this(name, address, forwardingAddress, filter, exclusive, routingType, null);
    }
  }

  /** An interceptor, for the addresses that match. An empty match means all. */
  public record Interception(String match, Interceptor interceptor) {}

  public static final BrokerConfig DEFAULT = new BrokerConfig();

  // Written only on a fresh copy, before it is handed out.
  private Settings settings = Settings.NONE;
  private Settings security = Settings.NONE;
  private Limits limits = Limits.DEFAULT;
  private Wildcards wildcards = Wildcards.DEFAULT;
  private Settings cluster = Settings.NONE;
  private List<Rule> addressSettings = List.of();
  private List<SecurityRule> securitySettings = List.of();
  private List<Rule> userLimits = List.of();
  private List<Address> addresses = List.of();
  private List<Divert> diverts = List.of();
  private List<Interception> interceptors = List.of();
  private @Nullable BrokerObserver observer;

  private BrokerConfig() {}

  /** The top level: {@link BrokerSettings}, and those that other modules declare there. */
  public Settings settings() {
    return settings;
  }

  /** {@link SecuritySettings}. */
  public Settings security() {
    return security;
  }

  public Limits limits() {
    return limits;
  }

  /** They stay as they are while a broker runs. */
  public Wildcards wildcards() {
    return wildcards;
  }

  /** The keys under {@code cluster}. A broker reads them each time that it goes live. */
  public Settings cluster() {
    return cluster;
  }

  /** Rules of {@link AddressSettings}. */
  public List<Rule> addressSettings() {
    return addressSettings;
  }

  public List<SecurityRule> securitySettings() {
    return securitySettings;
  }

  /** Rules of {@link UserLimits}. */
  public List<Rule> userLimits() {
    return userLimits;
  }

  public List<Address> addresses() {
    return addresses;
  }

  public List<Divert> diverts() {
    return diverts;
  }

  /** In the order in which they are asked. A broker reads them each time that it goes live. */
  public List<Interception> interceptors() {
    return interceptors;
  }

  /** A broker reads it each time that it goes live. */
  public @Nullable BrokerObserver observer() {
    return observer;
  }

  public BrokerConfig withSettings(Settings value) {
    return copy(config -> config.settings = value);
  }

  public BrokerConfig withSecurity(Settings value) {
    return copy(config -> config.security = value);
  }

  /** Takes {@link LimitSettings}. */
  public BrokerConfig withLimits(Settings value) {
    return copy(config -> config.limits = Limits.of(value));
  }

  public BrokerConfig withWildcards(Wildcards value) {
    return copy(config -> config.wildcards = value);
  }

  public BrokerConfig withCluster(Settings value) {
    return copy(config -> config.cluster = value);
  }

  public BrokerConfig withAddressSettings(List<Rule> value) {
    return copy(config -> config.addressSettings = List.copyOf(value));
  }

  public BrokerConfig withSecuritySettings(List<SecurityRule> value) {
    return copy(config -> config.securitySettings = List.copyOf(value));
  }

  public BrokerConfig withUserLimits(List<Rule> value) {
    return copy(config -> config.userLimits = List.copyOf(value));
  }

  public BrokerConfig withAddresses(List<Address> value) {
    return copy(config -> config.addresses = List.copyOf(value));
  }

  public BrokerConfig withDiverts(List<Divert> value) {
    return copy(config -> config.diverts = List.copyOf(value));
  }

  public BrokerConfig withInterceptors(List<Interception> value) {
    return copy(config -> config.interceptors = List.copyOf(value));
  }

  public BrokerConfig withObserver(@Nullable BrokerObserver value) {
    return copy(config -> config.observer = value);
  }

  private BrokerConfig copy(Consumer<BrokerConfig> change) {
    try {
      BrokerConfig copy = (BrokerConfig) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Whether some address holds its senders when it is full, so that credit should be scarce. */
  public boolean mayBlockSenders() {
    return addressSettings.stream()
        .anyMatch(
            rule ->
                rule.settings().get(AddressSettings.ADDRESS_FULL_POLICY)
                    == AddressSettings.FullPolicy.BLOCK);
  }
}
