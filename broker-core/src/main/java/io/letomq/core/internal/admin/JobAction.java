package io.letomq.core.internal.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.routing.OriginNotes;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.management.JobSpec;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.Lifetime;
import io.letomq.core.settings.AddressSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a job does with each message. One leaves its queue in the commit that puts it elsewhere, so
 * whenever the broker dies, it is in exactly one place.
 */
record JobAction(Topology topology, Intake intake, FlowControl flow, Retry retry) {

  /** Why no message can be acted on any more. */
  Optional<String> obstacle(JobSpec.Action action, @Nullable Queue target) {
    if (target != null && target.isDeleted())
      return Optional.of("The queue that it moved to was deleted.");
    boolean needsRoom = action != JobSpec.Action.COUNT && action != JobSpec.Action.DELETE;
    return needsRoom && flow.isStoreFull()
        ? Optional.of("The store is full. Make room, and start it again.")
        : Optional.empty();
  }

  /**
   * Has the interceptors of its next address see an edited message, which they have never checked.
   * Completes on any thread.
   *
   * @param target null for its origin
   */
  CompletableFuture<Message> intercept(Message edited, @Nullable Queue target, String user) {
    Header header = edited.header().plusNotes(Map.of(Notes.EDITED_BY, user));
    String origin = MessageOrigin.of(new MessageFields(edited)).address();
    Destination next =
        target != null
            ? destinationIn(target, edited)
            : Destination.of(requireNonNullElse(origin, header.address()), null);
    return intake
        .interceptForOperator(user, edited.withHeader(header.withDestination(next)))
        .thenApply(seen -> seen.withHeader(seen.header().withDestination(header.destination())));
  }

  /** Starts the transformer that acting on this message has to wait for, if there is one. */
  Router.@Nullable Transformation prepare(JobSpec.Action action, MessageFields fields) {
    return action == JobSpec.Action.RETRY
        ? retry.beginDivert(fields.message(), MessageOrigin.of(fields))
        : null;
  }

  /**
   * Acts on a waiting entry, or says why it has to stay.
   *
   * @param fields of its message, or of the edited one that is moved or retried in its place
   * @param prepared from {@link #prepare}, and done
   */
  Optional<String> apply(
      JobSpec spec,
      String user,
      QueueEntry entry,
      MessageFields fields,
      @Nullable Queue target,
      Router.@Nullable Transformation prepared) {
    return switch (spec.action()) {
      case COUNT, REPLAY -> Optional.empty();
      case DELETE -> {
        entry.queue().remove(entry, spec.ids().isEmpty() ? Outcome.PURGED : Outcome.DELETED, user);
        yield Optional.empty();
      }
      case MOVE -> move(entry, fields.message(), requireNonNull(target), user);
      case RETRY -> prepared == null ? retry(entry, fields, user) : divert(entry, prepared, user);
      case EXPIRE -> {
        entry.queue().expire(entry, user);
        yield Optional.empty();
      }
      case DEAD_LETTER -> deadLetter(entry, user);
    };
  }

  private Optional<String> move(QueueEntry entry, Message message, Queue to, String user) {
    if (entry.isDurable() && to.lifetime() != Lifetime.DURABLE)
      return Optional.of(
          "Queue '%s' is not durable, and could lose a durable message. Name one that is."
              .formatted(to.name()));
    Queue queue = entry.queue();

    Message moved =
        OriginNotes.moved(
            message,
            queue.definition().address(),
            queue.name(),
            destinationIn(to, message),
            topology.rules().wildcards());
    return refusal(to, moved).or(() -> transfer(entry, moved, List.of(to), user));
  }

  /** Adds a message that leaves no queue, or says why it cannot. */
  Optional<String> enqueue(Message message, Queue to) {
    Optional<String> refusal = refusal(to, message);
    if (refusal.isEmpty()) intake.transfer(message, List.of(to), 0);
    return refusal;
  }

  boolean hasRoomFor(Queue queue) {
    return !flow.isStoreFull() && hasRoom(topology.address(queue.definition().address()));
  }

  Destination destinationIn(Queue to, Message message) {
    // A wildcard's subscriber is told a message's own topic, which a pattern cannot be.
    String address = to.definition().address();
    return Destination.of(
        topology.address(address).isPattern() ? message.header().address() : address,
        to.definition().routingType());
  }

  private static Optional<String> refusal(Queue to, Message message) {
    return to.admits(new MessageFields(message), "")
        ? Optional.empty()
        : Optional.of(
            "Queue '%s' is disabled, or its filter refuses a message.".formatted(to.name()));
  }

  private static boolean hasRoom(Address address) {
    return !address.isAtLimit() && !address.awaitsCount();
  }

  private Optional<String> retry(QueueEntry entry, MessageFields fields, String user) {
    MessageOrigin origin = MessageOrigin.of(fields);
    Retry.Way back = retry.wayBack(fields.message(), origin);
    return back.homes().isEmpty()
        ? Optional.of(origin.whyHomeless())
        : transfer(entry, back.restored(), back.homes(), user);
  }

  private Optional<String> deadLetter(QueueEntry entry, String user) {
    Queue queue = entry.queue();
    String address = queue.policy().addressSettings().get(AddressSettings.DEAD_LETTER_ADDRESS);
    if (address.isEmpty() || address.equals(queue.definition().address()))
      return Optional.of(
          "Queue '%s' has no dead-letter address besides its own. Move or delete the message."
              .formatted(queue.name()));
    queue.deadLetter(entry, "an operator sent it here", user);
    return Optional.empty();
  }

  private Optional<String> divert(QueueEntry entry, Router.Transformation done, String user) {
    if (done.failure() != null) return Optional.of("Again " + done.failure());
    return leave(entry, user, done.targets(), () -> intake.finishDivert(done));
  }

  private Optional<String> transfer(
      QueueEntry entry, Message message, List<Queue> to, String user) {
    return leave(
        entry,
        user,
        to.stream().map(queue -> queue.definition().address()).toList(),
        () -> intake.transfer(message, to, 0));
  }

  /** A message that finds no room stays where it is, whatever the policy. */
  private Optional<String> leave(
      QueueEntry entry, String user, List<String> toAddresses, Runnable arrive) {
    for (String name : toAddresses) {
      Address address = topology.address(QualifiedName.parse(name).address());
      boolean grows = !address.name().equals(entry.queue().definition().address());
      if (grows && !hasRoom(address))
        return Optional.of(
            "Address '%s' is full, or still being counted. Make room, and start it again."
                .formatted(address.name()));
    }
    if (entry.queue().remove(entry, Outcome.MOVED, user)) arrive.run();
    return Optional.empty();
  }
}
