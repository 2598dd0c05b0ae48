package io.letomq.openwire.internal.wire;

import io.letomq.core.message.MalformedMessageException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * What a client and the broker agree on in their first frames. The broker declines the tight
 * encoding, the cache and stack traces: it then keeps nothing between frames, and can tell where a
 * message's content lies.
 *
 * @param inactivityMs how long either side may be silent; 0 for ever
 * @param jmsPackage where the client's exceptions are
 */
public record Negotiation(int version, long inactivityMs, String jmsPackage) {
  /** Earlier ones cannot show a message's id apart from the one that it is acknowledged by. */
  public static final int OLDEST_VERSION = 10;

  static final int NEWEST_VERSION = 12;

  /** For a client whose first frame has not been read. */
  public static final Negotiation NONE = new Negotiation(NEWEST_VERSION, 0, "javax.jms");

  private static final Pattern JAKARTA_RELEASE = Pattern.compile("([6-9]|\\d\\d+)\\.");

  public static Negotiation of(WireFormatInfo offer) {
    if (!offer.isValid()) throw new ProtocolViolation("the first frame is not OpenWire's");
    if (offer.getVersion() < OLDEST_VERSION)
      throw new ProtocolViolation(
          "the client speaks OpenWire %d, and the oldest spoken here is %d; use activemq-client 5.9 or later"
              .formatted(offer.getVersion(), OLDEST_VERSION));
    Map<String, Object> options;
    try {
      options = Primitives.readProperties(bytesOf(offer.getMarshalledProperties()));
    } catch (MalformedMessageException damage) {
      throw new ProtocolViolation("the client's options cannot be read");
    }
    boolean jakarta =
        options.get("ProviderVersion") instanceof String release
            && JAKARTA_RELEASE.matcher(release).lookingAt();
    return new Negotiation(
        Math.min(offer.getVersion(), NEWEST_VERSION),
        options.get("MaxInactivityDuration") instanceof Long ms ? Math.max(0, ms) : 0,
        jakarta ? "jakarta.jms" : "javax.jms");
  }

  /** An absent field has none. */
  public static ByteBuf bytesOf(@Nullable ByteSequence field) {
    return field == null
        ? Unpooled.EMPTY_BUFFER
        : Unpooled.wrappedBuffer(field.getData(), field.getOffset(), field.getLength());
  }

  public CommandEncoder encoder() {
    return new CommandEncoder(version, jmsPackage);
  }

  /** The broker's first frame. What it leaves out is declined. */
  public WireFormatInfo answer(long silenceInForceMs) {
    WireFormatInfo answer = new WireFormatInfo();
    answer.setVersion(version);
    try {
      answer.setTcpNoDelayEnabled(true);
      answer.setMaxInactivityDuration(silenceInForceMs);
      // The client's first keep-alive comes a third of the duration after this delay.
      answer.setMaxInactivityDurationInitalDelay(silenceInForceMs / 3);
      answer.setMaxFrameSize(Long.MAX_VALUE);
      answer.setProviderName("Leto");
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return answer;
  }
}
