package io.letomq.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.CloseCount;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobSpec.Action;
import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.node.Node;
import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The routes under /api, which openapi.json describes. {@link Management} checks the permissions.
 */
final class Api {
  private static final long TIMEOUT_SECONDS = 60;
  private static final long JOB_WAIT_MS = 2_000;
  private static final int PAGE_MESSAGES = 50;

  /** What takes maxMessages when it is deleted. */
  private static final Set<String> BOUNDED =
      Set.of("queues", "members", "addresses", "mqtt-sessions");

  private static final Set<String> CLOSED = Set.of("connections", "consumers");

  /** The node that answers, which may be a standby. */
  record NodeView(
      String name,
      Node.Role role,
      boolean ready,
      List<String> warnings,
      @Nullable String liveNode,
      @Nullable String liveAddress,
      @Nullable String liveConsole) {}

  record SessionView(String user, boolean anonymous, boolean mayChange) {}

  record Call(Request request, User user, Management broker) {
    /** What the path names. */
    String name() {
      return request.segments().get(2);
    }

    <T> T body(Class<T> type) {
      return Json.read(request, type);
    }

    long number(String parameter, long ifAbsent) {
      return request.number(parameter, ifAbsent);
    }

    int pageSize() {
      return (int) Math.min(Integer.MAX_VALUE, number("limit", PAGE_MESSAGES));
    }

    long maxMessages() {
      return number("maxMessages", Long.MAX_VALUE);
    }

    CloseCount maxClosed() {
      return new CloseCount(
          number("maxReturned", Long.MAX_VALUE),
          number("maxDeadLettered", Long.MAX_VALUE),
          number("maxLost", Long.MAX_VALUE),
          true);
    }

    boolean force() {
      return request.parameter("force").equalsIgnoreCase("true");
    }
  }

  private final Site.Context context;
  private final Routes routes;
  private final HttpLogins logins;

  Api(Site.Context context, Routes routes, HttpLogins logins) {
    this.context = context;
    this.routes = routes;
    this.logins = logins;
  }

  void addRoutes() {
    routes.add(
        "POST",
        "/api/session",
        request -> logins.logIn(request, Json.read(request, Forms.Login.class).credentials()));
    routes.add("DELETE", "/api/session", request -> completedFuture(logins.logOut(request)));
    loggedIn("GET", "/session", (request, operator) -> session(operator));
    onAnyNode("/node", request -> node());
    onAnyNode("/openapi.json", request -> Assets.openApi());
    add("GET", "/overview", call -> call.broker.overview());
    add("GET", "/history", call -> call.broker.history(null));
    addQueues();
    AdminRoutes.addTo(this);
    MessageRoutes.addTo(this);
    addTransfers();
    add("GET", "/addresses", call -> call.broker.addresses());
    add("POST", "/addresses", call -> call.body(Forms.NewAddress.class).create(call.broker));
    add("GET", "/addresses/{name}", call -> call.broker.address(call.name()));
    add(
        "DELETE",
        "/addresses/{name}",
        call ->
            call.broker.deleteAddress(
                call.name(),
                call.force() ? call.number("maxQueues", Long.MAX_VALUE) : 0,
                call.maxMessages()));
    add(
        "POST",
        "/addresses/{name}/messages",
        call -> call.broker.send(call.body(MessageForms.NewMessage.class).to(call.name())));
    add("GET", "/connections", call -> call.broker.connections());
    add(
        "GET",
        "/connections/{id}/close-count",
        call -> call.broker.countConnectionClose(call.name()));
    add(
        "DELETE",
        "/connections/{id}",
        call -> call.broker.closeConnection(call.name(), call.maxClosed()));
    add("GET", "/consumers", call -> call.broker.consumers());
    add("GET", "/consumers/{id}/close-count", call -> call.broker.countConsumerClose(call.name()));
    add(
        "DELETE",
        "/consumers/{id}",
        call -> call.broker.closeConsumer(call.name(), call.maxClosed()));
    add("GET", "/diverts", call -> call.broker.diverts());
    add(
        "POST",
        "/diverts",
        call -> call.broker.createDivert(call.body(Forms.NewDivert.class).divert()));
    add("DELETE", "/diverts/{name}", call -> call.broker.deleteDivert(call.name()));
    add("GET", "/members", call -> call.broker.members());
    add(
        "DELETE",
        "/members/{id}",
        call -> call.broker.forgetMember(call.name(), call.maxMessages()));
    add("GET", "/links", call -> call.broker.links());
    add("GET", "/transactions", call -> call.broker.preparedTransactions());
    add("POST", "/transactions/{xid}/commit", call -> call.broker.resolve(call.name(), true));
    add("POST", "/transactions/{xid}/rollback", call -> call.broker.resolve(call.name(), false));
    add("GET", "/jobs", call -> call.broker.jobs());
    add(
        "GET",
        "/jobs/{id}",
        call -> call.broker.awaitJob(Request.number(call.name()), JOB_WAIT_MS));
    add("DELETE", "/jobs/{id}", call -> call.broker.cancelJob(Request.number(call.name())));
    add("GET", "/users", call -> context.users().list(call.broker));
    add(
        "PUT",
        "/users/{name}",
        call -> call.body(Forms.NewUser.class).put(context.users(), call.broker, call.name()));
    add("DELETE", "/users/{name}", call -> context.users().remove(call.broker, call.name()));
  }

  private void addQueues() {
    add("GET", "/queues", call -> call.broker.queues());
    add("GET", "/dead-letter-queues", call -> call.broker.deadLetterQueues());
    add("POST", "/queues", call -> call.broker.createQueue(call.body(Forms.NewQueue.class).spec()));
    add("GET", "/queues/{name}", call -> call.broker.queue(call.name()));
    add(
        "PATCH",
        "/queues/{name}",
        call -> call.broker.updateQueue(call.name(), call.body(Forms.QueueUpdate.class).changed()));
    add(
        "DELETE",
        "/queues/{name}",
        call -> call.broker.deleteQueue(call.name(), call.force(), call.maxMessages()));
    add("GET", "/queues/{name}/history", call -> call.broker.history(call.name()));
    add("GET", "/queues/{name}/messages", Api::browse);
    add(
        "GET",
        "/queues/{name}/held",
        call ->
            call.broker
                .held(call.name())
                .thenApplyAsync(
                    held -> held.stream().map(MessageView::held).toList(),
                    call.request.executor()));
    add("GET", "/queues/{name}/dead-letters", call -> call.broker.deadLetters(call.name()));
    add("POST", "/queues/{name}/pause", call -> call.broker.setPaused(call.name(), true));
    add("POST", "/queues/{name}/resume", call -> call.broker.setPaused(call.name(), false));
    add("POST", "/queues/{name}/count", call -> startJob(call, Action.COUNT));
    add("POST", "/queues/{name}/purge", call -> startJob(call, Action.DELETE));
    add("POST", "/queues/{name}/move", call -> startJob(call, Action.MOVE));
    add("POST", "/queues/{name}/retry", call -> startJob(call, Action.RETRY));
    add("GET", "/queues/{name}/message-history", Api::messageHistory);
    add(
        "POST",
        "/queues/{name}/replay",
        call -> answer(call, call.broker.replay(call.body(Forms.Replay.class).spec(call.name()))));
    add("DELETE", "/replays/{id}", call -> call.broker.forgetReplay(Request.number(call.name())));
  }

  private void addTransfers() {
    add("POST", "/store/export", this::export);
    add(
        "POST",
        "/store/migrate",
        call ->
            context
                .transfers()
                .migrate(call.broker, call.user, call.body(StoreTransfers.NewMigration.class))
                .thenApply(started -> Json.response(202, started)));
    // These answer even if the node has lost its store meanwhile.
    onAnyNode("/store/transfers", request -> context.transfers().list());
    onAnyNode("/store/transfers/{id}", request -> context.transfers().get(transferId(request)));
    add(
        "DELETE",
        "/store/transfers/{id}",
        call -> context.transfers().cancel(call.broker, transferId(call.request)));
  }

  private CompletableFuture<Response> export(Call call) {
    BodyStream archive = new BodyStream();
    return context
        .transfers()
        .export(call.broker, archive)
        .thenApply(
            started ->
                new Response(
                    200,
                    Map.of(
                        "content-type",
                        "application/octet-stream",
                        StoreTransfers.ID_HEADER,
                        Long.toString(started.id())),
                    new byte[0],
                    archive));
  }

  private static long transferId(Request request) {
    return Request.number(request.segments().get(3));
  }

  void add(String method, String path, Function<Call, CompletableFuture<?>> handler) {
    loggedIn(
        method,
        path,
        (request, operator) ->
            handler.apply(
                new Call(
                    request,
                    operator.user(),
                    management(operator).orElseThrow(() -> HttpError.notLive(context.node())))));
  }

  /** What a standby answers too. */
  private void onAnyNode(String path, Function<Request, Object> answer) {
    loggedIn(
        "GET",
        path,
        (request, operator) -> {
          logins.checkMayLook(operator.user());
          return completedFuture(answer.apply(request));
        });
  }

  private void loggedIn(
      String method, String path, BiFunction<Request, Operator, CompletableFuture<?>> handler) {
    routes.add(
        method,
        "/api" + path,
        request ->
            logins
                .identify(request)
                .thenComposeAsync(
                    operator ->
                        handler
                            .apply(withoutStrayQuery(request), operator)
                            .thenApply(Object.class::cast),
                    request.executor())
                .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .thenApplyAsync(
                    result -> FilterHint.addTo(response(request, result), request),
                    request.executor()));
  }

  private static Response response(Request request, Object result) {
    if (result instanceof Response whole) return whole;
    return result instanceof List<?> rows
        ? Listing.response(request, rows)
        : Json.response(200, result);
  }

  private Optional<Management> management(Operator operator) {
    return context.node().engine().map(engine -> engine.management(operator));
  }

  private CompletableFuture<SessionView> session(Operator operator) {
    User user = operator.user();
    return management(operator)
        .map(Management::mayChange)
        .orElseGet(() -> completedFuture(false))
        .thenApply(
            mayChange ->
                new SessionView(user.name(), user.name().equals(User.ANONYMOUS), mayChange));
  }

  private NodeView node() {
    Node node = context.node();
    return new NodeView(
        node.currentConfig().settings().get(BrokerSettings.NAME),
        node.role(),
        node.isReady(),
        Stream.concat(node.storeWarning().stream(), context.warnings().get().stream()).toList(),
        node.liveNode().orElse(null),
        node.liveAddress().orElse(null),
        node.liveConsole().orElse(null));
  }

  private static CompletableFuture<?> browse(Call call) {
    Request request = call.request;
    return call.broker
        .browse(
            call.name(), request.parameter("filter"), request.parameter("after"), call.pageSize())
        .thenApplyAsync(MessageView::page, request.executor());
  }

  private static CompletableFuture<?> messageHistory(Call call) {
    Request request = call.request;
    String outcome = request.parameter("outcome");
    HistoryQuery query =
        new HistoryQuery(
            call.name(),
            request.parameter("filter"),
            call.number("fromMs", 0),
            call.number("toMs", Long.MAX_VALUE),
            outcome.isEmpty() ? null : Forms.historyOutcome(outcome));
    return call.broker
        .messageHistory(query, request.parameter("after"), call.pageSize())
        .thenApplyAsync(HistoryView::of, request.executor());
  }

  private static CompletableFuture<?> startJob(Call call, Action action) {
    return answer(
        call, call.broker.start(call.body(Forms.Selection.class).spec(action, call.name())));
  }

  static CompletableFuture<?> answer(Call call, CompletableFuture<JobView> started) {
    // Whoever may have to cancel a job needs its id at once.
    boolean waits = !call.request.headers().containsValue("prefer", "respond-async", true);
    return started
        .thenCompose(
            job -> waits ? call.broker.awaitJob(job.id(), JOB_WAIT_MS) : completedFuture(job))
        .thenApplyAsync(
            job -> Json.response(job.state() == JobView.State.RUNNING ? 202 : 200, job),
            call.request.executor());
  }

  /** A filter that was put in the URL and ignored would purge every message. */
  private static Request withoutStrayQuery(Request request) {
    String deleted = request.method().toString().equals("DELETE") ? request.segments().get(1) : "";
    Set<String> known = new HashSet<>(Set.of("force"));
    if (BOUNDED.contains(deleted)) known.add("maxMessages");
    if (deleted.equals("addresses")) known.add("maxQueues");
    if (CLOSED.contains(deleted)) known.addAll(Set.of("maxReturned", "maxDeadLettered", "maxLost"));
    if (request.changes() && !known.containsAll(request.query().keySet()))
      throw new HttpError(
          400,
          "A change takes its parameters as a JSON body, not in the URL. See /api/openapi.json.");
    return request;
  }
}
