package io.letomq.coreprotocol.internal.request;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.security.Credentials;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks for when it creates a session.
 *
 * @param confirmationWindowBytes -1 for none
 * @param defaultAddress what a HornetQ send without an address means
 */
public record SessionRequest(
    long channelId,
    int version,
    Credentials credentials,
    boolean xa,
    boolean autoCommitSends,
    boolean autoCommitAcks,
    int confirmationWindowBytes,
    boolean preAcknowledge,
    @Nullable String defaultAddress) {

  public static SessionRequest read(ByteBuf in) {
    CoreTypes.readText(in); // The session's name serves only for reattaching.
    long channelId = in.readLong();
    int version = in.readInt();
    String user = CoreTypes.readOptionalText(in);
    String password = CoreTypes.readOptionalText(in);
    in.skipBytes(Integer.BYTES); // The size from which the client sends in pieces.
    Credentials credentials =
        user == null || user.isEmpty()
            ? new Credentials.Anonymous()
            : new Credentials.Password(user, requireNonNullElse(password, ""));
    return new SessionRequest(
        channelId,
        version,
        credentials,
        in.readBoolean(),
        in.readBoolean(),
        in.readBoolean(),
        in.readInt(),
        in.readBoolean(),
        CoreTypes.readOptionalText(in));
  }
}
