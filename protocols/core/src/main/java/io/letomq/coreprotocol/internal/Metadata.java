package io.letomq.coreprotocol.internal;

import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.netty.buffer.ByteBuf;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The keys and values that a client attaches to a session. Only those that it claims are kept. */
final class Metadata {
  private static final String CLIENT_ID = "jms-client-id";
  private static final String JMS_SESSION = "jms-session";
  private static final int MAX_CLAIMS = 100;
  private static final int MAX_CHARS = 4096;

  private final SessionContext context;
  private final Set<Map.Entry<String, String>> allClaims;
  private final Set<Map.Entry<String, String>> claims = new HashSet<>();

  /** The set holds the claims of all sessions of the broker. */
  Metadata(SessionContext context, Set<Map.Entry<String, String>> allClaims) {
    this.allClaims = allClaims;
    this.context = context;
  }

  void add(ByteBuf in) {
    Map.Entry<String, String> entry = read(in);
    if (entry.getKey().equals(JMS_SESSION)) context.login().markAsJms();
    if (entry.getKey().equals(CLIENT_ID)) context.login().adoptClientId(entry.getValue());
    if (!in.isReadable() || in.readBoolean())
      context.channel().answer(true, context.session().sync());
  }

  void claim(ByteBuf in) {
    Map.Entry<String, String> entry = read(in);
    boolean isClientId = entry.getKey().equals(CLIENT_ID);
    var claimed = isClientId ? context.login().claimClientId(entry.getValue()) : claim(entry);
    context.channel().answer(true, claimed);
  }

  void release() {
    allClaims.removeAll(claims);
    claims.clear();
  }

  private CompletableFuture<Void> claim(Map.Entry<String, String> entry) {
    if (claims.size() >= MAX_CLAIMS) {
      return context.refuseInTurn(
          new CoreRefusal(
              CoreRefusal.GENERIC,
              "A session holds at most " + MAX_CLAIMS + " unique metadata entries."));
    }
    if (!claims.contains(entry) && !allClaims.add(entry)) {
      return context.refuseInTurn(
          new CoreRefusal(
              CoreRefusal.METADATA_TAKEN,
              "Another session holds the metadata '%s'. Close it, or choose another value."
                  .formatted(entry)));
    }
    claims.add(entry);
    return context.session().sync();
  }

  private static Map.Entry<String, String> read(ByteBuf in) {
    String key = CoreTypes.readText(in);
    String value = CoreTypes.readText(in);
    if (Math.max(key.length(), value.length()) > MAX_CHARS) {
      throw new ProtocolViolation(
          "a client id or other metadata is longer than " + MAX_CHARS + " characters");
    }
    return Map.entry(key, value);
  }
}
