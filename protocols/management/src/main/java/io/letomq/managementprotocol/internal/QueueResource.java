package io.letomq.managementprotocol.internal;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobSpec.Action;
import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.management.MessagePage;
import io.letomq.core.management.QueueView;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.session.Lifetime;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** The resource {@code queue.NAME}. */
record QueueResource(Management management, String name) implements Resource {
  @Override
  public CompletableFuture<?> attribute(String attribute) {
    return switch (attribute) {
      case "deadletteraddress" -> addressSetting(AddressSettings.DEAD_LETTER_ADDRESS);
      case "expiryaddress" -> addressSetting(AddressSettings.EXPIRY_ADDRESS);
      default -> management.queue(name).thenApply(queue -> attribute(attribute, queue));
    };
  }

  @Override
  public CompletableFuture<?> invoke(String operation, Arguments arguments) {
    return switch (operation) {
      case "pause", "resume" ->
          Resource.withoutResult(management.setPaused(name, operation.equals("pause")));
      case "countMessages" ->
          arguments.expect("", "s").text(0).isBlank()
              ? attribute("messagecount")
              : each(Action.COUNT, arguments.text(0), "");
      case "listMessages", "browse" -> messages(arguments.expect("", "s").text(0));
      case "listMessagesAsJSON" ->
          messages(arguments.expect("s").text(0)).thenApply(Resource::json);
      case "removeAllMessages" -> each(Action.DELETE, arguments.expect("").text(0), "");
      case "removeMessages" ->
          each(Action.DELETE, arguments.expect("s", "ns").text(arguments.size() - 1), "");
      case "removeMessage" -> one(Action.DELETE, arguments.expect("n"));
      case "moveMessages" ->
          each(Action.MOVE, arguments.expect("ss", "ssb").text(0), arguments.text(1));
      case "moveMessage" -> one(Action.MOVE, arguments.expect("ns", "nsb"));
      case "retryMessages" -> each(Action.RETRY, arguments.expect("").text(0), "");
      case "retryMessage" -> one(Action.RETRY, arguments.expect("n"));
      case "expireMessages" -> each(Action.EXPIRE, arguments.expect("s").text(0), "");
      case "expireMessage" -> one(Action.EXPIRE, arguments.expect("n"));
      case "sendMessagesToDeadLetterAddress" ->
          each(Action.DEAD_LETTER, arguments.expect("s").text(0), "");
      case "sendMessageToDeadLetterAddress" -> one(Action.DEAD_LETTER, arguments.expect("n"));
      default -> throw Resource.unknown("queue operation", operation);
    };
  }

  CompletableFuture<Long> each(Action action, String filter, String target) {
    return run(new JobSpec(action, name, filter, Set.of(), target, 0, 0));
  }

  static Object attribute(String attribute, QueueView queue) {
    Settings settings = Settings.of(queue.settings());
    return switch (attribute) {
      case "name" -> queue.name();
      case "address" -> queue.address();
      case "routingtype" -> queue.routingType();
      case "filter" -> Optional.ofNullable(queue.filter());
      case "durable" -> queue.lifetime() == Lifetime.DURABLE;
      case "temporary" ->
          queue.lifetime() == Lifetime.CONNECTION || queue.lifetime() == Lifetime.CONSUMERS;
      case "autocreated" -> queue.origin() == Origin.ON_DEMAND;
      case "configurationmanaged" -> queue.origin() == Origin.CONFIGURED;
      case "paused" -> queue.paused();
      case "messagecount" -> queue.depth();
      case "deliveringcount" -> queue.delivering();
      case "scheduledcount" -> queue.scheduled();
      case "persistentsize" -> queue.bytes();
      case "firstmessageage" -> queue.oldestAgeMs();
      case "consumercount" -> queue.consumers();
      case "messagesadded" -> queue.sent();
      case "internalqueue" -> false;
      case "messagesacknowledged", "messagesacked" -> queue.acknowledged();
      case "messagesexpired" -> queue.expired();
      case "messageskilled" -> queue.deadLettered();
      case "lastvalue" ->
          settings.get(QueueSettings.LAST_VALUE)
              || !settings.get(QueueSettings.LAST_VALUE_KEY).isEmpty();
      default ->
          settings.get(
              Catalogue.of(QueueSettings.class).stream()
                  .filter(setting -> setting.name().replace("-", "").equals(attribute))
                  .findAny()
                  .orElseThrow(() -> Resource.unknown("queue attribute", attribute)));
    };
  }

  private CompletableFuture<?> addressSetting(Setting<String> setting) {
    return management
        .queue(name)
        .thenCompose(queue -> management.address(queue.address()))
        .thenApply(
            address ->
                Optional.of(Settings.of(address.settings()).get(setting))
                    .filter(text -> !text.isEmpty()));
  }

  private CompletableFuture<Boolean> one(Action action, Arguments arguments) {
    return run(new JobSpec(action, name, "", Set.of(arguments.number(0)), arguments.text(1), 0, 0))
        .thenApply(done -> done > 0);
  }

  private CompletableFuture<Long> run(JobSpec spec) {
    return management
        .start(spec)
        .thenCompose(job -> management.awaitJob(job.id(), -1))
        .thenApply(
            job -> {
              if (job.state() == JobView.State.FINISHED) return job.done();
              throw new IllegalStateException(
                  "It stopped after %d messages. %s".formatted(job.done(), job.problem()));
            });
  }

  private CompletableFuture<List<Map<String, Object>>> messages(String filter) {
    return management
        .browse(name, filter, "", MessagePage.MAX_ITEMS)
        .thenApply(page -> page.items().stream().map(item -> describe(item.message())).toList());
  }

  private static Map<String, Object> describe(Message message) {
    Header header = message.header();
    Envelope envelope = message.envelope();
    Map<String, Object> fields = new TreeMap<>(envelope.properties());
    fields.putAll(Notes.shown(header.notes()));
    fields.putAll(
        Map.of(
            "messageID",
            message.id(),
            "address",
            header.address(),
            "durable",
            header.durable(),
            "priority",
            header.priority(),
            "expiration",
            header.expiresAtMs(),
            "timestamp",
            envelope.timestampMs()));
    if (envelope.messageId() != null) fields.put("userID", envelope.messageId());
    if (envelope.correlationId() != null) fields.put("JMSCorrelationID", envelope.correlationId());
    return fields;
  }
}
