package io.letomq.console;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.core.session.BodySource;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.body.PieceReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers with a message's body, as a file that no browser renders, whatever it claims to be. */
final class Downloads {
  private static final Logger LOG = LoggerFactory.getLogger(Downloads.class);
  private static final int MAX_AT_ONCE = 4;

  private final Semaphore slots = new Semaphore(MAX_AT_ONCE);

  /** Call it on the server's thread. */
  CompletableFuture<Response> answer(Api.Call call, Message message) {
    Executor server = call.request().executor();
    if (!slots.tryAcquire())
      throw new HttpError(
          429, MAX_AT_ONCE + " downloads are under way. Try again when one has ended.");
    BodySource source =
        index ->
            call.broker()
                .readChunk(requireNonNull(message.largeBody()), index)
                .thenApplyAsync(chunk -> chunk.orElseThrow(Downloads::gone), server);
    return completedFuture(message)
        .thenCompose(unread -> FlatBody.read(source, message, message.envelope().payload()))
        .exceptionallyCompose(
            // What cannot be read is what an operator most needs to look into.
            failure ->
                failure.getCause() instanceof MalformedMessageException
                    ? FlatBody.read(
                        source, message, new Payload(Payload.Kind.BYTES, 0, message.size()))
                    : CompletableFuture.failedFuture(failure))
        .thenApply(body -> begin(message, body))
        .whenComplete(
            (response, failure) -> {
              if (failure != null) slots.release();
            });
  }

  private Response begin(Message message, FlatBody body) {
    BodyStream out = new BodyStream();
    Thread writer = new Thread(() -> write(body, out), "leto-download");
    writer.setDaemon(true);
    writer.start();
    String file = "message-" + message.id() + (body.isText() ? ".txt" : ".bin");
    return Response.download(out)
        .with(Map.of("content-disposition", "attachment; filename=\"" + file + "\""))
        .with(Map.of("content-security-policy", "sandbox; default-src 'none'"));
  }

  private void write(FlatBody body, BodyStream out) {
    try {
      WritableByteChannel channel = Channels.newChannel(out);
      for (PieceReader pieces = body.reader(CompletableFuture::join); pieces.hasNext(); ) {
        ByteBuffer piece = pieces.poll(LargeBody.CHUNK_BYTES);
        if (piece != null) channel.write(piece);
      }
      out.finish();
    } catch (IOException | CompletionException cutShort) {
      LOG.debug("A download has ended early", cutShort);
    } finally {
      slots.release();
      out.close();
    }
  }

  private static HttpError gone() {
    return new HttpError(404, "The message has just left the broker, and its body with it.");
  }
}
