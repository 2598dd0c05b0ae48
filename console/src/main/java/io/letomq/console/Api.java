package io.letomq.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.CloseCount;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobSpec.Action;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.node.Node;
import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerSettings;
import java.util.List;
import java.util.Map;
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
record Api(Site.Context context, Routes routes, HttpLogins logins) {
  private static final long TIMEOUT_SECONDS = 60;
  private static final long JOB_WAIT_MS = 2_000;
  private static final int PAGE_MESSAGES = 50;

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

    long id() {
      return Request.number(name());
    }

    String filter() {
      return request.parameter("filter");
    }

    String after() {
      return request.parameter("after");
    }

    /** Makes the view on the server's thread, since it may have to read whole messages. */
    <T> CompletableFuture<?> show(CompletableFuture<T> answer, Function<T, ?> view) {
      return answer.thenApplyAsync(view, request.executor());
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

    long maxQueues() {
      return force() ? number("maxQueues", Long.MAX_VALUE) : 0;
    }

    boolean force() {
      return request.parameter("force").equalsIgnoreCase("true");
    }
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
    get("/overview", call -> call.broker.overview());
    get("/history", call -> call.broker.history(null));
    addQueues();
    AdminRoutes.addTo(this);
    MessageRoutes.addTo(this);
    addTransfers();
    get("/addresses", call -> call.broker.addresses());
    post("/addresses", call -> call.body(Forms.NewAddress.class).create(call.broker));
    get("/addresses/{name}", call -> call.broker.address(call.name()));
    delete(
        "/addresses/{name}",
        call -> call.broker.deleteAddress(call.name(), call.maxQueues(), call.maxMessages()));
    post(
        "/addresses/{name}/messages",
        call -> call.broker.send(call.body(MessageForms.NewMessage.class).to(call.name())));
    get("/connections", call -> call.broker.connections());
    get("/connections/{id}/close-count", call -> call.broker.countConnectionClose(call.name()));
    delete("/connections/{id}", call -> call.broker.closeConnection(call.name(), call.maxClosed()));
    get("/consumers", call -> call.broker.consumers());
    get("/consumers/{id}/close-count", call -> call.broker.countConsumerClose(call.name()));
    delete("/consumers/{id}", call -> call.broker.closeConsumer(call.name(), call.maxClosed()));
    get("/diverts", call -> call.broker.diverts());
    post("/diverts", call -> call.broker.createDivert(call.body(Forms.NewDivert.class).divert()));
    delete("/diverts/{name}", call -> call.broker.deleteDivert(call.name()));
    get("/members", call -> call.broker.members());
    delete("/members/{id}", call -> call.broker.forgetMember(call.name(), call.maxMessages()));
    get("/links", call -> call.broker.links());
    get("/transactions", call -> call.broker.preparedTransactions());
    post("/transactions/{xid}/commit", call -> call.broker.resolve(call.name(), true));
    post("/transactions/{xid}/rollback", call -> call.broker.resolve(call.name(), false));
    get("/jobs", call -> call.broker.jobs());
    get("/jobs/{id}", call -> call.broker.awaitJob(call.id(), JOB_WAIT_MS));
    delete("/jobs/{id}", call -> call.broker.cancelJob(call.id()));
    get("/users", call -> context.users().list(call.broker));
    add(
        "PUT",
        "/users/{name}",
        call -> call.body(Forms.NewUser.class).put(context.users(), call.broker, call.name()));
    delete("/users/{name}", call -> context.users().remove(call.broker, call.name()));
  }

  private void addQueues() {
    get("/queues", call -> call.broker.queues());
    get("/dead-letter-queues", call -> call.broker.deadLetterQueues());
    post("/queues", call -> call.broker.createQueue(call.body(Forms.NewQueue.class).spec()));
    get("/queues/{name}", call -> call.broker.queue(call.name()));
    add(
        "PATCH",
        "/queues/{name}",
        call -> call.broker.updateQueue(call.name(), call.body(Forms.QueueUpdate.class).changed()));
    delete(
        "/queues/{name}",
        call -> call.broker.deleteQueue(call.name(), call.force(), call.maxMessages()));
    get("/queues/{name}/history", call -> call.broker.history(call.name()));
    get("/queues/{name}/messages", Api::browse);
    get(
        "/queues/{name}/held",
        call -> call.show(call.broker.held(call.name()), MessageView::allHeld));
    get("/queues/{name}/dead-letters", call -> call.broker.deadLetters(call.name()));
    post("/queues/{name}/pause", call -> call.broker.setPaused(call.name(), true));
    post("/queues/{name}/resume", call -> call.broker.setPaused(call.name(), false));
    post("/queues/{name}/count", call -> startJob(call, Action.COUNT));
    post("/queues/{name}/purge", call -> startJob(call, Action.DELETE));
    post("/queues/{name}/move", call -> startJob(call, Action.MOVE));
    post("/queues/{name}/retry", call -> startJob(call, Action.RETRY));
    get("/queues/{name}/message-history", Api::messageHistory);
    post(
        "/queues/{name}/replay",
        call -> answer(call, call.broker.replay(call.body(Forms.Replay.class).spec(call.name()))));
    delete("/replays/{id}", call -> call.broker.forgetReplay(call.id()));
  }

  private void addTransfers() {
    post("/store/export", this::export);
    post("/store/migrate", this::migrate);
    // These answer even if the node has lost its store meanwhile.
    onAnyNode("/store/transfers", request -> context.transfers().list());
    onAnyNode("/store/transfers/{id}", request -> context.transfers().get(transferId(request)));
    delete(
        "/store/transfers/{id}",
        call -> context.transfers().cancel(call.broker, transferId(call.request)));
  }

  private CompletableFuture<Response> export(Call call) {
    BodyStream archive = new BodyStream();
    return context
        .transfers()
        .export(call.broker, archive)
        .thenApply(started -> Map.of(StoreTransfers.ID_HEADER, Long.toString(started.id())))
        .thenApply(Response.download(archive)::with);
  }

  private CompletableFuture<Response> migrate(Call call) {
    return context
        .transfers()
        .migrate(call.broker, call.user, call.body(StoreTransfers.NewMigration.class))
        .thenApply(started -> Json.response(202, started));
  }

  private static long transferId(Request request) {
    return Request.number(request.segments().get(3));
  }

  void get(String path, Function<Call, CompletableFuture<?>> handler) {
    add("GET", path, handler);
  }

  void post(String path, Function<Call, CompletableFuture<?>> handler) {
    add("POST", path, handler);
  }

  void delete(String path, Function<Call, CompletableFuture<?>> handler) {
    add("DELETE", path, handler);
  }

  private void add(String method, String path, Function<Call, CompletableFuture<?>> handler) {
    loggedIn(
        method,
        path,
        (request, operator) ->
            handler.apply(new Call(request, operator.user(), context.broker(operator))));
  }

  /** What a standby answers too. */
  private void onAnyNode(String path, Function<Request, Object> answer) {
    loggedIn(
        "GET",
        path,
        (request, operator) -> {
          logins.checkMayLook(operator);
          return completedFuture(answer.apply(request));
        });
  }

  private void loggedIn(
      String method, String path, BiFunction<Request, Operator, CompletableFuture<?>> handler) {
    routes.add(method, "/api" + path, request -> handle(request, handler));
  }

  private CompletableFuture<Response> handle(
      Request request, BiFunction<Request, Operator, CompletableFuture<?>> handler) {
    return logins
        .identify(request)
        .thenComposeAsync(
            who -> handler.apply(withoutStrayQuery(request), who).thenApply(Object.class::cast),
            request.executor())
        .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .thenApplyAsync(
            result -> FilterHint.addTo(response(request, result), request), request.executor());
  }

  private static Response response(Request request, Object result) {
    if (result instanceof Response whole) return whole;
    return result instanceof List<?> rows
        ? Listing.response(request, rows)
        : Json.response(200, result);
  }

  private CompletableFuture<SessionView> session(Operator operator) {
    User user = operator.user();
    return context
        .node()
        .engine()
        .map(engine -> engine.management(operator).mayChange())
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
    var page = call.broker.browse(call.name(), call.filter(), call.after(), call.pageSize());
    return call.show(page, MessageView::page);
  }

  private static CompletableFuture<?> messageHistory(Call call) {
    String outcome = call.request.parameter("outcome");
    HistoryQuery query =
        new HistoryQuery(
            call.name(),
            call.filter(),
            call.number("fromMs", 0),
            call.number("toMs", Long.MAX_VALUE),
            outcome.isEmpty() ? null : Forms.historyOutcome(outcome));
    return call.show(
        call.broker.messageHistory(query, call.after(), call.pageSize()), HistoryView::of);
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
            job -> Json.response(job.state() == JobState.RUNNING ? 202 : 200, job),
            call.request.executor());
  }

  /** A filter that was put in the URL and ignored would purge every message. */
  private static Request withoutStrayQuery(Request request) {
    String deleted = request.method().equals("DELETE") ? request.segments().get(1) : "";
    Set<String> known =
        switch (deleted) {
          case "queues", "members", "mqtt-sessions" -> Set.of("force", "maxMessages");
          case "addresses" -> Set.of("force", "maxMessages", "maxQueues");
          case "connections", "consumers" ->
              Set.of("force", "maxReturned", "maxDeadLettered", "maxLost");
          default -> Set.of("force");
        };
    if (request.changes() && !known.containsAll(request.query().keySet()))
      throw new HttpError(
          400,
          "A change takes its parameters as a JSON body, not in the URL. See /api/openapi.json.");
    return request;
  }
}
