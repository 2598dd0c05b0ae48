package io.letomq.core.internal.routing;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.internal.routing.DivertPlan.Forward;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.PatternIndex;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.BrokerConfig.Divert;
import io.letomq.core.settings.InvalidConfigException;
import io.letomq.core.settings.Wildcards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Diverts that fit together, by the address that they watch. */
public final class Diverts {
  private static final int LONGEST_CHAIN = 100;

  /** Stored dead letters are recognised by this text, so it must never change. */
  private static final String FAILURE = "the transformer of divert '%s' failed: %s";

  private static final Pattern FAILURE_PATTERN =
      Pattern.compile(FAILURE.formatted("(.*?)", ".*"), Pattern.DOTALL);

  private static final CompletableFuture<DivertPlan> NO_PLAN = completedFuture(DivertPlan.NONE);

  public record LiveDivert(
      Divert config,
      @Nullable Selector filter,
      @Nullable DivertTransformer transformer,
      Wildcards wildcards) {
    boolean takes(@Nullable MessageFields message) {
      return filter == null || (message != null && filter.matches(message));
    }

    public Message forwarded(Message message, String fromAddress) {
      return OriginNotes.moved(
          message, fromAddress, config.name(), target(message.header().destination()), wildcards);
    }

    public Destination target(Destination from) {
      return Destination.of(
          config.forwardingAddress(), config.routingType().applyTo(from.routingType()));
    }
  }

  private final PatternIndex<LiveDivert> byAddress;
  private final Map<String, LiveDivert> byName = new HashMap<>();
  private final boolean transforms;

  /**
   * @throws InvalidConfigException for a bad name or filter, or a loop
   */
  Diverts(
      List<Divert> configs, Wildcards wildcards, Function<Transformer, DivertTransformer> guards) {
    byAddress = new PatternIndex<>(wildcards);
    transforms = configs.stream().anyMatch(config -> config.transformer() != null);
    for (Divert config : configs) {
      try {
        if (byName.containsKey(config.name()))
          throw new InvalidConfigException(
              config, "Two diverts are called '%s'. Rename one.".formatted(config.name()));
        QualifiedName target = QualifiedName.parse(config.forwardingAddress());
        Names.check(target.address());
        Names.check(target.queueOrAddress());
        Transformer transformer = config.transformer();
        String address = Names.check(config.address());
        DivertTransformer guarded = transformer == null ? null : guards.apply(transformer);
        LiveDivert divert =
            new LiveDivert(config, Selectors.parse(config.filter()), guarded, wildcards);
        byAddress.add(address, divert);
        byName.put(config.name(), divert);
      } catch (BrokerException invalid) {
        throw new InvalidConfigException(
            config, "Divert '%s': %s".formatted(config.name(), invalid.getMessage()));
      }
    }
    Set<String> cleared = new HashSet<>();
    configs.forEach(config -> refuseLoop(config, new ArrayList<>(), cleared));
  }

  /**
   * Checks diverts without using them.
   *
   * @throws InvalidConfigException as the constructor does
   */
  public static void validate(List<Divert> configs, Wildcards wildcards) {
    var unused = new Diverts(configs, wildcards, DivertTransformer::new);
  }

  /** The divert whose transformer failed, if that is the reason of a dead letter. */
  public static @Nullable String namedIn(String reason) {
    Matcher failure = FAILURE_PATTERN.matcher(reason);
    return failure.matches() ? failure.group(1) : null;
  }

  public boolean watch(String address) {
    return !watching(address).isEmpty();
  }

  List<LiveDivert> watching(String address) {
    return byAddress.matching(address);
  }

  /** Whether the diverts that are {@link #taking} a message keep it from the address's queues. */
  public static boolean takeAway(List<LiveDivert> taking) {
    return !taking.isEmpty() && taking.get(0).config.exclusive();
  }

  /**
   * The exclusive diverts that take a message, or else the others that do.
   *
   * @param message null for one that is not known yet, which no divert with a filter takes
   */
  public List<LiveDivert> taking(String address, @Nullable Message message) {
    List<LiveDivert> watching = byAddress.matching(address);
    if (watching.isEmpty()) return watching;
    MessageFields fields = message == null ? null : new MessageFields(message);
    List<LiveDivert> taking = watching.stream().filter(divert -> divert.takes(fields)).toList();
    List<LiveDivert> exclusive =
        taking.stream().filter(divert -> divert.config.exclusive()).toList();
    return exclusive.isEmpty() ? taking : exclusive;
  }

  /** Whether a transformer is on this message's way. */
  boolean transforms(Message named) {
    if (!transforms) return false;
    Message message = OriginNotes.toBareAddress(named);
    String address = message.header().address();
    return taking(address, message).stream()
        .anyMatch(
            divert -> divert.transformer != null || transforms(divert.forwarded(message, address)));
  }

  /** For this divert alone. Null if it is not in force. */
  @Nullable CompletableFuture<DivertPlan> planOf(String name, Message message) {
    LiveDivert divert = byName.get(name);
    return divert == null ? null : plan(List.of(divert), message, false);
  }

  /**
   * Never fails, and is complete at once unless a transformer is on the way.
   *
   * @param urgent whether the loop itself waits for it
   */
  CompletableFuture<DivertPlan> plan(Message named, boolean urgent) {
    Message message = OriginNotes.toBareAddress(named);
    List<LiveDivert> taking = taking(message.header().address(), message);
    return taking.isEmpty() ? NO_PLAN : plan(taking, message, urgent);
  }

  private CompletableFuture<DivertPlan> plan(
      List<LiveDivert> taking, Message message, boolean urgent) {
    var forwards = taking.stream().map(divert -> forward(divert, message, urgent)).toList();
    return CompletableFuture.allOf(forwards.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            all ->
                new DivertPlan(
                    takeAway(taking), forwards.stream().map(CompletableFuture::join).toList()));
  }

  private CompletableFuture<Forward> forward(LiveDivert divert, Message message, boolean urgent) {
    String name = divert.config.name();
    Message moved = divert.forwarded(message, message.header().address());
    CompletableFuture<Message> transformed =
        divert.transformer == null
            ? completedFuture(moved)
            : divert.transformer.transform(moved, urgent);
    return transformed
        .thenCompose(
            result -> plan(result, urgent).thenApply(next -> new Forward(name, result, null, next)))
        .exceptionally(
            failure -> new Forward(name, message, reason(name, failure), DivertPlan.NONE));
  }

  private static String reason(String divert, Throwable failure) {
    return FAILURE.formatted(divert, requireNonNullElse(failure.getCause(), failure).getMessage());
  }

  private void refuseLoop(Divert divert, List<String> chain, Set<String> cleared) {
    if (cleared.contains(divert.name())) return;
    if (chain.contains(divert.name())) {
      throw new InvalidConfigException(
          divert,
          "The diverts %s form a loop, in which a message could circle for ever. Remove one, or change its forwarding-address."
              .formatted(chain.subList(chain.indexOf(divert.name()), chain.size())));
    }
    if (chain.size() == LONGEST_CHAIN)
      throw new InvalidConfigException(
          divert,
          "Divert '%s' ends a chain of more than %d. Shorten it."
              .formatted(divert.name(), LONGEST_CHAIN));
    chain.add(divert.name());
    for (LiveDivert next :
        byAddress.matching(QualifiedName.parse(divert.forwardingAddress()).address()))
      refuseLoop(next.config(), chain, cleared);
    chain.remove(chain.size() - 1);
    cleared.add(divert.name());
  }
}
