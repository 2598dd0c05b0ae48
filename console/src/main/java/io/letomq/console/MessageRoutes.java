package io.letomq.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.console.Api.Call;
import io.letomq.core.management.HeldMessage;
import io.letomq.core.management.JobView;
import io.letomq.core.management.MessagePage.QueuedMessage;
import io.letomq.core.management.SearchPage;
import io.letomq.core.management.SearchQuery;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The routes that find a message, and that download or edit one. */
final class MessageRoutes {
  /** How long a queue is read for one message. */
  private static final long FIND_SECONDS = 30;

  private MessageRoutes() {}

  static void addTo(Api api) {
    Downloads downloads = new Downloads();
    api.get("/search", MessageRoutes::search);
    api.get(
        "/queues/{name}/messages/{id}/body",
        call -> heldOrFound(call).thenCompose(message -> downloads.answer(call, message)));
    api.post("/queues/{name}/messages/{id}/resend", call -> Api.answer(call, resend(call)));
  }

  private static CompletableFuture<?> search(Call call) {
    Request request = call.request();
    var query =
        new SearchQuery(request.parameter("text"), call.filter(), request.parameter("queue"));
    return call.show(call.broker().search(query, call.after(), call.pageSize()), SearchView::of);
  }

  private static CompletableFuture<JobView> resend(Call call) {
    MessageForms.Resend form = call.body(MessageForms.Resend.class);
    MessageEdit edit = form.edit();
    return find(call)
        .thenCompose(
            hit -> {
              if (hit.place() != SearchPage.Place.WAITING)
                throw new HttpError(
                    409,
                    "Nothing was sent: the message has left the queue, or a consumer holds it.");
              Message edited = MessageForms.edited(hit.message(), edit);
              return call.broker().resend(call.name(), edited, requireNonNullElse(form.to(), ""));
            });
  }

  /** A search comes to what consumers hold only after all that waits, which may be millions. */
  private static CompletableFuture<Message> heldOrFound(Call call) {
    long id = idOf(call);
    return call.broker()
        .held(call.name())
        // A history outlives its queue. Any other refusal is the search's too.
        .exceptionally(refusal -> List.of())
        .thenComposeAsync(
            held -> {
              for (HeldMessage each : held) {
                QueuedMessage item = each.item();
                if (item != null && item.message().id() == id)
                  return completedFuture(item.message());
              }
              return find(call).thenApply(SearchPage.Hit::message);
            },
            call.request().executor());
  }

  private static long idOf(Call call) {
    return Request.number(call.request().segments().get(4));
  }

  /** The message that the path names, in its queue or that one's history. */
  private static CompletableFuture<SearchPage.Hit> find(Call call) {
    return find(call, "", System.nanoTime() + TimeUnit.SECONDS.toNanos(FIND_SECONDS));
  }

  private static CompletableFuture<SearchPage.Hit> find(Call call, String after, long untilNanos) {
    long id = idOf(call);
    return call.broker()
        .search(SearchQuery.byId(call.name(), id, call.number("leftAtMs", 0)), after, 1)
        .thenComposeAsync(
            page -> {
              if (!page.hits().isEmpty()) return completedFuture(page.hits().get(0));
              String next = page.next();
              if (next == null)
                throw new HttpError(
                    404,
                    "There is no message %d in queue '%s'. It may have left, or be with a consumer."
                        .formatted(id, call.name()));
              if (System.nanoTime() - untilNanos > 0)
                throw new HttpError(
                    409,
                    "Message %d was not reached in %d s. Move it to a shorter queue first."
                        .formatted(id, FIND_SECONDS));
              return find(call, next, untilNanos);
            },
            call.request().executor());
  }
}
