package io.letomq.coreprotocol.internal.request;

import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A request for a consumer, with the queue's name as the client wrote it. */
public record ConsumerRequest(
    long id,
    String queue,
    @Nullable String selector,
    boolean browse,
    boolean wantsReply,
    int priority) {
  public static ConsumerRequest read(ByteBuf in) {
    return new ConsumerRequest(
        in.readLong(),
        CoreTypes.readName(in),
        CoreTypes.readOptionalName(in),
        in.readBoolean(),
        in.readBoolean(),
        in.isReadable() ? in.readInt() : 0);
  }
}
