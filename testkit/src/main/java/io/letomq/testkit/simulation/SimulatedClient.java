package io.letomq.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.Upload;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.BranchId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A connection that does random things through the session API, and tells the model of each. */
final class SimulatedClient implements Client {
  private static final int MAX_CONSUMERS = 4;

  private final String name;
  private final Random random;
  private final Habits habits;
  private final Model model;
  private final Referee referee;
  private final Executor executor;
  private final Connection connection;
  private final Session session;
  private final List<SimulatedConsumer> consumers = new ArrayList<>();
  private final List<Effect> unsyncedAcks = new ArrayList<>();

  /** Only one client uses duplicate ids, since the order of two clients' sends is open. */
  private final boolean usesDuplicateIds;

  private Branch work;
  private Transaction transaction;
  private int unanswered;
  private boolean gone;

  SimulatedClient(
      int number, BrokerRun process, Random random, Habits habits, Model model, Referee referee) {
    this.random = random;
    this.habits = habits;
    this.model = model;
    this.referee = referee;
    name = "client" + number;
    usesDuplicateIds = number == 0;
    executor = process.threads.newClientExecutor();
    connection = process.engine().connectAs(new User("ann", Set.of(User.ADMIN_ROLE)), this);
    session = connection.openSession();
  }

  boolean isGone() {
    return gone;
  }

  void act(boolean sendsMuch) {
    if (work != null && work.timedOut) finishTimedOut();
    int dice = random.nextInt(100);
    if (dice < (sendsMuch ? 40 : 12)) sendSome();
    else if (dice < 76) useConsumer();
    else if (dice < 84) openConsumer();
    else if (dice < 93) beginOrFinish();
    else if (dice < 96) resolveBranch();
    else if (dice < 99) sync();
    else if (unanswered == 0) close(random.nextBoolean());
  }

  private Scope workScope() {
    return transaction != null ? transaction : session.xa();
  }

  private void sendSome() {
    boolean inWork = work != null && random.nextInt(3) > 0;
    for (int left = random.nextInt(1, habits.happens(5) ? habits.maxBurst : 4); left > 0; left--) {
      Sent sent =
          habits.newMessage(
              model, usesDuplicateIds && (!inWork || (transaction != null && habits.happens(4))));
      if (inWork && !model.fitsInATransaction(sent)) return;
      referee.note(name + " sends " + (inWork ? "in " + work + " " : "") + sent);
      if (inWork) sendInWork(sent);
      else
        expect("sending #" + sent.number(), send(session, sent), model.send(sent, this)::confirm);
    }
    if (habits.happens(20)) abandonUpload();
  }

  /** Its rollback may overtake a send that waits for room. */
  private void sendInWork(Sent sent) {
    work.sends.add(sent);
    Branch joined = work;
    CompletableFuture<Void> answer =
        send(workScope(), sent)
            .exceptionallyCompose(
                failure ->
                    joined.finished && Referee.reasonOf(failure) == BrokerException.Reason.CLOSED
                        ? CompletableFuture.completedFuture(null)
                        : CompletableFuture.failedFuture(failure));
    expect("sending #" + sent.number(), answer, () -> {});
  }

  private CompletableFuture<Void> send(Scope scope, Sent sent) {
    if (sent.uploadBytes() == 0) return scope.send(sent.message());
    Upload upload = session.upload(sent.destination());
    int cut = random.nextInt(sent.uploadBytes());
    upload.append(ByteBuffer.wrap(sent.upload(), 0, cut));
    upload.append(ByteBuffer.wrap(sent.upload(), cut, sent.uploadBytes() - cut));
    return scope.send(sent.message(), upload);
  }

  private void abandonUpload() {
    Upload upload = session.upload(Destination.of(Topology.ORDERS, null));
    upload.append(ByteBuffer.allocate(LargeBody.CHUNK_BYTES + 1));
    if (random.nextBoolean()) upload.abort();
  }

  private void openConsumer() {
    if (consumers.size() == MAX_CONSUMERS) return;
    List<QueueModel> filled =
        model.queues().stream().filter(queue -> !queue.copies.isEmpty()).toList();
    List<QueueModel> contested = model.queues().stream().filter(QueueModel::hasConsumers).toList();
    List<QueueModel> choices = habits.happens(habits.rivalRate) ? contested : filled;
    openConsumer(
        habits.pick(choices.isEmpty() ? model.queues() : choices),
        habits.happens(habits.selectorRate) ? habits.pick(Sent.COLOURS) : null);
  }

  SimulatedConsumer openConsumer(QueueModel queue, String colour) {
    var consumer =
        new SimulatedConsumer(
            session,
            new ConsumerModel(name + ".consumer" + model.nextNumber(), queue, colour),
            model,
            referee,
            habits);
    consumers.add(consumer);
    return consumer;
  }

  private void useConsumer() {
    if (consumers.isEmpty()) return;
    SimulatedConsumer consumer = habits.pick(consumers);
    if (!consumer.isOpen()) return;
    if (habits.happens(12)) {
      consumers.remove(consumer);
      consumer.close(habits.happens(habits.failureRate));
    } else if (!consumer.holdsAny() || habits.happens(5)) {
      consumer.allow(random.nextInt(1, habits.maxCredit + 1));
      if (habits.happens(4)) consumer.drain();
    } else {
      settleSome(consumer);
    }
  }

  private void settleSome(SimulatedConsumer consumer) {
    boolean inWork = work != null && random.nextInt(3) > 0;
    for (int left = random.nextInt(1, habits.maxCredit + 1);
        left > 0 && consumer.holdsAny();
        left--) {
      if (habits.happens(2 * habits.failureRate)) consumer.giveBack();
      else if (inWork) work.acks.add(consumer.acknowledge(workScope()));
      else acknowledge(consumer);
    }
  }

  void acknowledge(SimulatedConsumer consumer) {
    unsyncedAcks.add(model.acknowledge(consumer.acknowledge(session)));
  }

  private void sync() {
    List<Effect> acks = List.copyOf(unsyncedAcks);
    unsyncedAcks.clear();
    expect("a sync", session.sync(), () -> acks.forEach(Effect::confirm));
  }

  private void beginOrFinish() {
    if (work == null) {
      if (habits.happens(habits.transactionRate)) begin();
      return;
    }
    if (transaction != null) finishLocal();
    else finishXa();
    work = null;
    transaction = null;
  }

  private void begin() {
    work =
        model.begin(
            habits.happens(habits.xaRate)
                ? new BranchId(1, HexFormat.of().toHexDigits((int) model.nextNumber()), "")
                : null);
    referee.note(name + " begins " + work);
    if (work.id == null) transaction = session.begin();
    else expect("starting " + work, session.xa().start(work.id), () -> {});
  }

  private void finishLocal() {
    if (habits.happens(4)) {
      request("rolls back " + work, model.rollBack(work), transaction.rollback());
    } else if (model.holdsDuplicate(work)) {
      referee.note(name + " commits a duplicate");
      model.rollBack(work);
      expectRefusal(
          "committing a duplicate", transaction.commit(), BrokerException.Reason.DUPLICATE_ID);
    } else {
      request("commits " + work, model.commit(work, this), transaction.commit());
    }
  }

  private void finishTimedOut() {
    referee.note(name + " finds that " + work + " has timed out");
    expectRefusal("a late end", session.xa().end(work.id, false), BrokerException.Reason.XA);
    expectRefusal("a late commit", session.xa().commit(work.id, true), BrokerException.Reason.XA);
    work = null;
  }

  private void finishXa() {
    Branch branch = work;
    XaSession xa = session.xa();
    expect("ending " + branch, xa.end(branch.id, false), () -> {});
    switch (random.nextInt(6)) {
      case 0 -> request("rolls back " + branch, model.rollBack(branch), xa.rollback(branch.id));
      case 1 ->
          request(
              "commits in one phase " + branch,
              model.commit(branch, branch),
              xa.commit(branch.id, true));
      default -> {
        referee.note(name + " prepares " + branch);
        Effect effect = model.prepare(branch);
        expect(
            "preparing " + branch,
            xa.prepare(branch.id),
            () -> {
              effect.confirm();
              branch.prepareConfirmed = true;
            });
      }
    }
  }

  /** Commits or rolls back a branch that any client prepared, perhaps before a restart. */
  void resolveBranch() {
    List<Branch> branches = model.resolvableBranches();
    if (branches.isEmpty()) return;
    Branch branch = habits.pick(branches);
    if (habits.happens(3))
      request("rolls back " + branch, model.rollBack(branch), session.xa().rollback(branch.id));
    else
      request(
          "commits " + branch, model.commit(branch, branch), session.xa().commit(branch.id, false));
  }

  void close(boolean orderly) {
    referee.note(name + (orderly ? " closes" : " vanishes"));
    gone = true;
    if (work != null && !work.timedOut) model.rollBack(work);
    consumers.forEach(consumer -> consumer.closed(!orderly));
    referee.expect("closing " + name, connection.close(orderly), done -> {});
  }

  /** Makes the subscription or deletes it; false if it is in use. */
  boolean toggleSubscription() {
    QueueModel queue = model.subscription();
    if (queue.hasConsumers()) return false;
    var spec =
        new QueueSpec(
            queue.rules.name(),
            queue.rules.address(),
            null,
            null,
            Lifetime.DURABLE,
            false,
            Settings.NONE);
    CompletableFuture<Void> answer =
        queue.exists ? session.deleteQueue(spec.name()) : session.createQueue(spec);
    request((queue.exists ? "deletes " : "makes ") + queue, model.toggleSubscription(), answer);
    return true;
  }

  /** Has a browser go through the queue, and shows the model what it saw. */
  void browse(QueueModel queue) {
    List<Message> seen = new ArrayList<>();
    var receiver =
        new Receiver() {
          @Override
          public void deliver(Delivery delivery, Message message) {
            seen.add(message);
            delivery.sent();
          }

          @Override
          public void ended(BrokerException reason) {}
        };
    String what = "browsing " + queue.rules.name();
    referee.note(what);
    referee.expect(
        what,
        session.consume(
            new ConsumerSpec(new ConsumerSpec.FromQueue(queue.rules.name()), null, false, true, 0),
            receiver),
        browser -> {
          browser.allow(Consumer.UNLIMITED, Consumer.UNLIMITED);
          referee.expect(
              what,
              browser.drain(true),
              done -> {
                browser.close(false);
                queue.browsed(seen);
              });
        });
  }

  void checkDepth(QueueModel queue) {
    referee.expect(
        "a query",
        session.queryQueue(queue.rules.name()),
        info ->
            assertThat(info.orElseThrow().depth())
                .as("the depth of %s", queue.rules.name())
                .isEqualTo(queue.depth()));
  }

  private void request(String what, Effect effect, CompletableFuture<Void> answer) {
    referee.note(name + " " + what);
    expect(what, answer, effect::confirm);
  }

  private void expect(String what, CompletableFuture<Void> answer, Runnable then) {
    unanswered++;
    referee.expect(
        name + " " + what,
        answer,
        done -> {
          unanswered--;
          then.run();
        });
  }

  private void expectRefusal(
      String what, CompletableFuture<Void> answer, BrokerException.Reason reason) {
    unanswered++;
    referee.await(
        name + " " + what,
        answer,
        (done, failure) -> {
          unanswered--;
          assertThat(Referee.reasonOf(failure))
              .as("the refusal of %s", what)
              .isIn(reason, BrokerException.Reason.SHUTTING_DOWN);
        });
  }

  @Override
  public Executor executor() {
    return executor;
  }

  @Override
  public String protocol() {
    return "simulated";
  }

  @Override
  public String remoteAddress() {
    return name;
  }

  @Override
  public void disconnected(BrokerException reason) {
    gone = true;
    if (reason.reason() != BrokerException.Reason.SHUTTING_DOWN)
      referee.complain(name + " was disconnected: " + reason.getMessage());
  }
}
