package io.letomq.testkit.simulation;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.testkit.engine.WholeMessages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A consumer that reports each delivery to the model, verifies its bytes, and settles it when told.
 */
final class SimulatedConsumer implements Receiver {
  private record Held(Delivery delivery, Copy copy) {}

  final ConsumerModel state;

  private final Session session;
  private final Model model;
  private final Referee referee;
  private final Habits habits;
  private final List<Held> held = new ArrayList<>();

  /** Their large bodies are being read, so they cannot be settled yet. */
  private final List<Held> reading = new ArrayList<>();

  /** Both of those, in the order of delivery. */
  private final List<Held> unsettled = new ArrayList<>();

  private Consumer consumer;
  private boolean closed;
  private boolean closedAlone;

  SimulatedConsumer(
      Session session, ConsumerModel state, Model model, Referee referee, Habits habits) {
    this.session = session;
    this.state = state;
    this.model = model;
    this.referee = referee;
    this.habits = habits;
    var spec =
        new ConsumerSpec(
            new ConsumerSpec.FromQueue(state.queue.rules.name()),
            QueueRules.selector(state.colour),
            false,
            false,
            habits.happens(5) ? 1 : 0);
    referee.note(state + " opens");
    state.queue.attach(state);
    // A client's close overtakes an open that waits behind its sends.
    referee.expect(
        "opening " + state,
        session.consume(spec, this),
        reason -> closed && reason == BrokerException.Reason.CLOSED,
        opened -> consumer = opened);
  }

  boolean isOpen() {
    return consumer != null;
  }

  boolean holdsAny() {
    return !held.isEmpty();
  }

  void allow(int more) {
    state.allowed += more;
    referee.note(state + " allows " + state.allowed);
    consumer.allow(state.allowed, Consumer.UNLIMITED);
  }

  void drain() {
    long allowed = state.allowed;
    referee.note(state + " drains");
    referee.await(
        "draining " + state,
        consumer.drain(false),
        (done, failure) -> {
          if (failure == null && !closed && state.received < allowed) state.queue.drained(state);
        });
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    referee.watch(
        () -> {
          referee.note(state + " gets #" + Sent.numberOf(message));
          if (closedAlone) throw new AssertionError(state + " got a delivery after its close");
          if (closed) return;
          var one =
              new Held(delivery, state.queue.deliver(state, message, delivery.priorAttempts()));
          reading.add(one);
          if (!keepsMessages()) unsettled.add(one);
          referee.await(
              "reading " + one.copy,
              WholeMessages.assemble(delivery, message),
              (whole, failure) -> received(one, whole, failure));
        });
  }

  private void received(Held one, Message whole, Throwable failure) {
    if (closed) return;
    boolean mayBeGone =
        keepsMessages() && Referee.reasonOf(failure) == BrokerException.Reason.MESSAGE_GONE;
    if (failure != null
        && !mayBeGone
        && Referee.reasonOf(failure) != BrokerException.Reason.SHUTTING_DOWN)
      throw new AssertionError("the body of " + one.copy + " is lost: " + failure, failure);
    if (failure == null && !Arrays.equals(whole.bytes(), one.copy.sent.allBytes()))
      throw new AssertionError(one.copy + " has changed");
    one.delivery.sent();
    reading.remove(one);
    if (keepsMessages()) session.acknowledge(one.delivery);
    else held.add(one);
  }

  private boolean keepsMessages() {
    return state.queue.rules.is(QueueRules.Trait.NON_DESTRUCTIVE);
  }

  /** Acknowledges the oldest delivery, or now and then any, in the scope. */
  Copy acknowledge(Scope scope) {
    Held one = take("acknowledges");
    scope.acknowledge(one.delivery);
    return one.copy;
  }

  /** Settles a delivery in any other way. */
  void giveBack() {
    boolean mayBury = !held.get(0).copy.queue.rules.is(QueueRules.Trait.GRAVEYARD);
    String how =
        habits.pick(
            mayBury
                ? List.of(
                    "fails",
                    "fails",
                    "fails",
                    "fails",
                    "releases",
                    "releases",
                    "refuses",
                    "rejects",
                    "expires")
                : List.of("fails", "releases"));
    Held one = take(how);
    switch (how) {
      case "fails" -> {
        model.fail(one.copy);
        one.delivery.fail();
      }
      case "releases" -> {
        model.release(one.copy);
        one.delivery.release();
      }
      case "refuses" -> {
        one.copy.hiddenFrom.add(state);
        boolean failed = habits.happens(2);
        if (failed) model.fail(one.copy);
        else model.release(one.copy);
        one.delivery.refuse(failed);
      }
      case "rejects" -> {
        model.bury(one.copy, Topology.DEAD_LETTERS);
        one.delivery.reject("unwanted");
      }
      default -> {
        model.expire(one.copy);
        one.delivery.expire();
      }
    }
  }

  private Held take(String how) {
    Held one = habits.happens(4) ? habits.pick(held) : held.get(0);
    held.remove(one);
    unsettled.remove(one);
    referee.note(state.name + " " + how + " " + one.copy);
    return one;
  }

  void close(boolean countAsFailed) {
    referee.note(state + " closes" + (countAsFailed ? ", counting failures" : ""));
    closedAlone = true;
    closed(countAsFailed);
    referee.expect("closing " + state, consumer.close(countAsFailed), done -> {});
  }

  /** Tells the model that it has closed, alone or with its connection. */
  void closed(boolean countAsFailed) {
    closed = true;
    state.queue.detach(state);
    if (keepsMessages()) return;
    reading.forEach(one -> model.release(one.copy));
    for (Held one : held) {
      // Only the oldest can lose its last redelivery to the close.
      boolean spared =
          unsettled.indexOf(one) != 0
              && one.copy.failures > 0
              && one.copy.failures + 1 == state.queue.rules.maxAttempts();
      if (countAsFailed && !spared) model.fail(one.copy);
      else model.release(one.copy);
    }
  }

  @Override
  public void ended(BrokerException reason) {
    if (reason.reason() != BrokerException.Reason.SHUTTING_DOWN)
      referee.complain(state + " was ended: " + reason.getMessage());
  }
}
