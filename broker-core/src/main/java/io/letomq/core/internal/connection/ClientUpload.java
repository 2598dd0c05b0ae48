package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.message.Destination;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Upload;
import io.letomq.core.store.Change;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts the rest of a large message into chunks and stages each in the store as it fills. */
final class ClientUpload implements Upload {
  /** The start of the message, which its protocol keeps, and the chunk that is being filled. */
  private static final long HELD_BYTES = Message.MAX_INLINE_BYTES / 2 + LargeBody.CHUNK_BYTES;

  private final ClientSession session;
  private final Destination destination;

  // The client's side.
  private @Nullable ByteBuffer chunk;
  private boolean accepting;

  // The loop's side.
  private long id;
  private long size;
  private @Nullable BrokerException refusal;

  ClientUpload(ClientSession session, Destination destination) {
    this.session = session;
    this.destination = destination;
    try {
      session.connection.uploadQuota.take();
      session.unfinishedUploads.add(this);
      accepting = true;
      session.connection.client().gathered(HELD_BYTES);
    } catch (BrokerException tooMany) {
      session.handoff.post(() -> refusal = tooMany);
    }
  }

  @Override
  public void append(ByteBuffer bytes) {
    while (accepting && bytes.hasRemaining()) {
      ByteBuffer filling = chunk == null ? ByteBuffer.wrap(new byte[LargeBody.CHUNK_BYTES]) : chunk;
      int length = Math.min(filling.remaining(), bytes.remaining());
      filling.put(bytes.slice(bytes.position(), length));
      bytes.position(bytes.position() + length);
      chunk = filling.hasRemaining() ? filling : null;
      if (chunk == null) post(filling.array());
    }
  }

  @Override
  public void abort() {
    if (!stopAccepting()) return;
    chunk = null;
    session.handoff.post(this::drop);
  }

  /** On the client's thread, before the send. */
  void finish() {
    if (stopAccepting() && chunk != null) {
      byte[] last = new byte[chunk.position()];
      chunk.get(0, last);
      post(last);
    }
    chunk = null;
  }

  /**
   * On the loop: the whole message. From now on, whoever has that is responsible for the chunks.
   */
  Message attachTo(Message start) {
    if (refusal != null) throw refusal;
    refusal = ClientConnection.closed("upload");
    session.stagedUploads.remove(this);
    return size == 0 ? start : start.withContent(start.bytes(), new LargeBody(id, size));
  }

  /** On the loop. */
  void drop() {
    if (refusal == null) refusal = ClientConnection.closed("upload");
    session.stagedUploads.remove(this);
    if (id != 0) session.connection.broker.log.add(new Change.DropChunks(id));
  }

  private boolean stopAccepting() {
    if (!accepting) return false;
    accepting = false;
    session.connection.client().gathered(-HELD_BYTES);
    session.connection.uploadQuota.giveBack(1);
    session.unfinishedUploads.remove(this);
    return true;
  }

  private void post(byte[] bytes) {
    session.inLine(bytes.length, this::blockReason, () -> stage(bytes));
  }

  private BlockReason blockReason() {
    boolean waits = refusal == null && session.services.flow().isStoreFull();
    return waits ? BlockReason.BROKER_NOT_READY : BlockReason.NONE;
  }

  private void stage(byte[] bytes) {
    if (refusal != null) return;

    try {
      session.services.intake().check(session.actor, destination, size + bytes.length);
    } catch (BrokerException refused) {
      refusal = refused;
      drop();
      return;
    }
    if (id == 0) id = session.services.ids().next();
    session.stagedUploads.add(this);
    session.connection.broker.log.add(
        new Change.PutChunk(id, (int) (size / LargeBody.CHUNK_BYTES), bytes));
    size += bytes.length;
  }
}
