package io.letomq.managementprotocol.internal;

import static io.letomq.core.settings.AddressSettings.DEAD_LETTER_ADDRESS;
import static io.letomq.core.settings.AddressSettings.EXPIRY_ADDRESS;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobSpec.Action;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.management.Management;
import io.letomq.core.management.MessagePage;
import io.letomq.core.management.QueueView;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.session.Lifetime;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The resource {@code queue.NAME}. */
record QueueResource(Management management, String name) implements Resource {
  private static final Set<Lifetime> TEMPORARY = Set.of(Lifetime.CONNECTION, Lifetime.CONSUMERS);
  private static final Attributes<QueueView, Object> OF_QUEUE = ofQueue();
  private static final Attributes<Settings, Object> OF_ADDRESS =
      new Attributes<Settings, Object>("queue")
          .with("DeadLetterAddress", settings -> address(settings, DEAD_LETTER_ADDRESS))
          .with("ExpiryAddress", settings -> address(settings, EXPIRY_ADDRESS));

  @Override
  public List<String> attributes() {
    return Stream.concat(OF_QUEUE.names().stream(), OF_ADDRESS.names().stream()).toList();
  }

  @Override
  public CompletableFuture<?> attribute(String attribute) {
    CompletableFuture<QueueView> found = management.queue(name);
    if (!OF_ADDRESS.has(attribute)) return found.thenApply(queue -> attribute(attribute, queue));
    return found
        .thenCompose(queue -> management.address(queue.address()))
        .thenApply(address -> OF_ADDRESS.read(attribute, Settings.of(address.settings())));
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
    return OF_QUEUE.read(attribute, queue);
  }

  private static Attributes<QueueView, Object> ofQueue() {
    Attributes<QueueView, Object> all =
        new Attributes<QueueView, Object>("queue")
            .with("Name", QueueView::name)
            .with("Address", QueueView::address)
            .with("RoutingType", QueueView::routingType)
            .with("Filter", queue -> Optional.ofNullable(queue.filter()))
            .with("Durable", queue -> queue.lifetime() == Lifetime.DURABLE)
            .with("Temporary", queue -> TEMPORARY.contains(queue.lifetime()))
            .with("AutoCreated", queue -> queue.origin() == Origin.ON_DEMAND)
            .with("ConfigurationManaged", queue -> queue.origin() == Origin.CONFIGURED)
            .with("Paused", QueueView::paused)
            .with("MessageCount", QueueView::depth)
            .with("DeliveringCount", QueueView::delivering)
            .with("ScheduledCount", QueueView::scheduled)
            .with("PersistentSize", QueueView::bytes)
            .with("FirstMessageAge", QueueView::oldestAgeMs)
            .with("ConsumerCount", QueueView::consumers)
            .with("MessagesAdded", QueueView::sent)
            .with("InternalQueue", queue -> false)
            .with("MessagesAcknowledged", QueueView::acknowledged)
            .with("MessagesAcked", QueueView::acknowledged)
            .with("MessagesExpired", QueueView::expired)
            .with("MessagesKilled", QueueView::deadLettered)
            .with("LastValue", queue -> keepsLastValues(Settings.of(queue.settings())));
    for (Setting<?> setting : Catalogue.of(QueueSettings.class))
      all.with(inCamelCase(setting.name()), queue -> Settings.of(queue.settings()).get(setting));
    return all;
  }

  private static boolean keepsLastValues(Settings queue) {
    return queue.get(QueueSettings.LAST_VALUE)
        || !queue.get(QueueSettings.LAST_VALUE_KEY).isEmpty();
  }

  private static String inCamelCase(String key) {
    return Pattern.compile("(?:^|-)(.)")
        .matcher(key)
        .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
  }

  private static Optional<String> address(Settings settings, Setting<String> setting) {
    return Optional.of(settings.get(setting)).filter(text -> !text.isEmpty());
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
              if (job.state() == JobState.FINISHED) return job.done();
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
    fields.put("messageID", message.id());
    fields.put("address", header.address());
    fields.put("durable", header.durable());
    fields.put("priority", header.priority());
    fields.put("expiration", header.expiresAtMs());
    fields.put("timestamp", envelope.timestampMs());
    if (envelope.messageId() != null) fields.put("userID", envelope.messageId());
    if (envelope.correlationId() != null) fields.put("JMSCorrelationID", envelope.correlationId());
    return fields;
  }
}
