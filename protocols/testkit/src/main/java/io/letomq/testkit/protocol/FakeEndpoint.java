package io.letomq.testkit.protocol;

import io.letomq.core.security.Credentials;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.transport.Endpoint;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** A socket in memory, on the broker's own thread. Whoever logs in is the administrator. */
public final class FakeEndpoint implements Endpoint {
  private final UnpooledByteBufAllocator buffers = new UnpooledByteBufAllocator(false, true);
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final TestBroker broker;
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final List<Connection> connections = new ArrayList<>();

  public FakeEndpoint(TestBroker broker) {
    channel.freezeTime();
    this.broker = broker;
    channel.config().setAllocator(buffers);
  }

  /** Hands the protocol some bytes, and lets everything happen that follows from them. */
  public void receive(byte[] bytes, int from, int length) {
    channel.writeInbound(buffers.heapBuffer(length).writeBytes(bytes, from, length));
    settle();
  }

  public void receive(byte[] bytes) {
    receive(bytes, 0, bytes.length);
  }

  /** What the protocol has flushed since the last call, once all that is due has happened. */
  public byte[] takeWritten() {
    settle();
    byte[] bytes = written.toByteArray();
    written.reset();
    return bytes;
  }

  /** Moves the clocks of the broker and of the socket. */
  public void advance(long ms) {
    broker.advance(ms);
    channel.advanceTimeBy(ms, TimeUnit.MILLISECONDS);
    settle();
  }

  /** Closes the socket, and fails if the protocol has kept a buffer. */
  public void hangUp() {
    channel.close();
    settle();
    connections.forEach(connection -> connection.close(false));
    settle();
    long held = buffers.metric().usedHeapMemory() + buffers.metric().usedDirectMemory();
    if (held != 0) throw new AssertionError(held + " bytes of buffers were never released");
  }

  @Override
  public EmbeddedChannel channel() {
    return channel;
  }

  @Override
  public Settings settings() {
    return Settings.NONE;
  }

  @Override
  public Limits limits() {
    return broker.engine().config().limits();
  }

  @Override
  public String advertisedAddress() {
    return "localhost:61616";
  }

  @Override
  public CompletableFuture<Connection> login(Credentials credentials, Listener listener) {
    CompletableFuture<Connection> login =
        broker.engine().connect(new Credentials.Password(User.ADMIN_ROLE, ""), new Login(listener));
    login.thenAccept(connections::add);
    return login;
  }

  @Override
  public long closeWhenSilentFor(long timeoutMs, Runnable sayGoodbye) {
    return timeoutMs;
  }

  @Override
  public void holdReading(boolean held) {}

  @Override
  public boolean hasClientCertificate() {
    return false;
  }

  private void settle() {
    do {
      broker.advance(0);
      channel.runPendingTasks();
    } while (broker.loop().runOne());
    channel.checkException();
    for (ByteBuf next = channel.readOutbound(); next != null; next = channel.readOutbound()) {
      written.writeBytes(ByteBufUtil.getBytes(next));
      next.release();
    }
  }

  private final class Login implements Client {
    private final Listener listener;

    Login(Listener listener) {
      this.listener = listener;
    }

    @Override
    public Executor executor() {
      return broker.loop();
    }

    @Override
    public String protocol() {
      return "test";
    }

    @Override
    public String remoteAddress() {
      return "nowhere";
    }

    @Override
    public void flush() {
      listener.beforeFlush();
      channel.flush();
    }

    @Override
    public void disconnected(BrokerException reason) {
      listener.disconnected(reason);
      listener.beforeFlush();
      closeAfterWrites();
    }
  }
}
