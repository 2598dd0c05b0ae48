package io.letomq.console;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * The body of a response that is too large to hold. Another thread than the server's writes it, and
 * waits for the client. Closing it before {@link #finish} shows the client that it is incomplete.
 */
public final class BodyStream extends OutputStream {
  private static final long STALL_SECONDS = 60;

  private final CompletableFuture<Channel> channel = new CompletableFuture<>();

  /** The headers have been written. */
  void attach(Channel connection) {
    if (!channel.complete(connection)) connection.close();
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    send(new DefaultHttpContent(Unpooled.wrappedBuffer(bytes, offset, length)));
  }

  public void finish() throws IOException {
    send(LastHttpContent.EMPTY_LAST_CONTENT);
  }

  /** From any thread. */
  @Override
  public void close() {
    channel.orTimeout(STALL_SECONDS, SECONDS).thenAccept(Channel::close);
  }

  private void send(HttpContent content) throws IOException {
    ChannelFuture written;
    try {
      written = channel.orTimeout(STALL_SECONDS, SECONDS).join().writeAndFlush(content);
    } catch (CompletionException unanswered) {
      throw new IOException("its request was never answered", unanswered);
    }
    if (!written.awaitUninterruptibly(STALL_SECONDS, SECONDS))
      throw new IOException("it has stopped reading for " + STALL_SECONDS + " s");
    if (!written.isSuccess()) throw new IOException("its connection has ended", written.cause());
  }
}
