package io.letomq.console;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.Management;
import io.letomq.core.management.ReplaySpec;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Credentials;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Settings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the API's requests carry, and what each means to the broker. */
final class Forms {
  private Forms() {}

  record Login(@Nullable String user, @Nullable String password) {
    Credentials.Password credentials() {
      return new Credentials.Password(
          Json.required(user, "a user"), Json.required(password, "a password"));
    }
  }

  record NewUser(@Nullable String password, @Nullable List<String> roles) {
    CompletableFuture<?> put(UserDirectory users, Management broker, String name) {
      return users.put(broker, name, password, whole(Json.required(roles, "roles")));
    }
  }

  record NewAddress(@Nullable String name, @Nullable List<RoutingType> routingTypes) {
    CompletableFuture<?> create(Management broker) {
      return broker.createAddress(
          Json.required(name, "a name"),
          Set.copyOf(whole(requireNonNullElse(routingTypes, List.of()))));
    }
  }

  record NewQueue(
      @Nullable String name,
      @Nullable String address,
      @Nullable RoutingType routingType,
      @Nullable String filter,
      @Nullable Boolean durable,
      @Nullable Map<String, String> settings) {
    QueueSpec spec() {
      // A bare name, or address::queue.
      String[] halves = Json.required(name, "a name").split("::", 2);

      return new QueueSpec(
          halves[halves.length - 1],
          requireNonNullElse(address, halves[0]),
          routingType,
          filter,
          requireNonNullElse(durable, true) ? Lifetime.DURABLE : Lifetime.PROCESS,
          false,
          queueSettings(settings));
    }
  }

  record QueueUpdate(@Nullable Map<String, String> settings) {
    Settings changed() {
      return queueSettings(settings);
    }
  }

  private static Settings queueSettings(@Nullable Map<String, String> given) {
    Map<String, String> texts = requireNonNullElse(given, Map.of());
    whole(texts.values());
    return Settings.of(texts);
  }

  record NewDivert(
      @Nullable String name,
      @Nullable String address,
      @Nullable String forwardingAddress,
      @Nullable String filter,
      boolean exclusive,
      @Nullable DivertRouting routingType) {
    BrokerConfig.Divert divert() {
      return new BrokerConfig.Divert(
          Json.required(name, "a name"),
          Json.required(address, "an address"),
          Json.required(forwardingAddress, "a forwardingAddress"),
          filter,
          exclusive,
          requireNonNullElse(routingType, DivertRouting.STRIP));
    }
  }

  record Selection(
      @Nullable String filter,
      @Nullable List<Long> ids,
      @Nullable String to,
      @Nullable Long limit,
      int perSecond,
      @Nullable String mark) {
    JobSpec spec(JobSpec.Action action, String queue) {
      if (ids != null && ids.isEmpty())
        throw new HttpError(400, "'ids' is empty. Name a message, or leave it out for all.");
      if (limit != null && limit < 1)
        throw new HttpError(400, "'limit' must be at least 1. Leave it out for all.");
      if ((action == JobSpec.Action.MOVE) != (to != null))
        throw new HttpError(400, "A move needs 'to', and nothing else takes it.");
      return new JobSpec(
          action,
          queue,
          requireNonNullElse(filter, ""),
          Set.copyOf(whole(requireNonNullElse(ids, List.of()))),
          requireNonNullElse(to, ""),
          requireNonNullElse(limit, 0L),
          perSecond,
          requireNonNullElse(mark, ""));
    }
  }

  record Replay(
      @Nullable String filter,
      @Nullable Long fromMs,
      @Nullable Long toMs,
      @Nullable String outcome,
      @Nullable String target,
      long countedAtMs,
      boolean dryRun,
      boolean restart) {
    ReplaySpec spec(String queue) {
      return new ReplaySpec(
          new HistoryQuery(
              queue,
              requireNonNullElse(filter, ""),
              requireNonNullElse(fromMs, 0L),
              requireNonNullElse(toMs, Long.MAX_VALUE),
              outcome == null ? null : historyOutcome(outcome)),
          requireNonNullElse(target, queue),
          countedAtMs,
          dryRun,
          restart);
    }
  }

  static HistoryOutcome historyOutcome(String word) {
    try {
      return Quantities.choice(word, HistoryOutcome.class);
    } catch (IllegalArgumentException unknown) {
      throw new HttpError(
          400,
          "There is no outcome '%s'. Choose from %s."
              .formatted(
                  word, Stream.of(HistoryOutcome.values()).map(HistoryOutcome::word).toList()));
    }
  }

  static <C extends Collection<?>> C whole(C values) {
    values.forEach(value -> Json.required(value, "a value in place of null"));
    return values;
  }
}
