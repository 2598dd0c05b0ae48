package io.letomq.stomp.internal.client;

import io.letomq.core.settings.Settings;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.transport.frames.OutboundQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The heart-beats agreed with a client; 0 means none.
 *
 * @param sendMs how often the broker beats
 * @param expectMs how often the client does
 * @param allowedSilenceMs when the client is given up
 */
record HeartBeats(long sendMs, long expectMs, long allowedSilenceMs) {
  private static final long MIN_INTERVAL_MS = 500;
  private static final Pattern HEADER = Pattern.compile("\\s*(\\d{1,10})\\s*,\\s*(\\d{1,10})\\s*");

  static HeartBeats negotiate(@Nullable String header, Settings settings) {
    if (header == null) return new HeartBeats(0, 0, settings.get(StompSettings.CONNECTION_TTL));
    Matcher offer = HEADER.matcher(header);
    if (!offer.matches())
      throw new StompRefusal(
          "heart-beat must be two numbers of milliseconds, not " + StompRefusal.quote(header));
    long expectMs = interval(offer.group(1));
    return new HeartBeats(interval(offer.group(2)), expectMs, 2 * expectMs);
  }

  private static long interval(String asked) {
    long ms = Long.parseLong(asked);
    return ms == 0 ? 0 : Math.max(ms, MIN_INTERVAL_MS);
  }

  String header() {
    return sendMs + "," + expectMs;
  }

  void start(OutboundQueue output) {
    // A little early, so that a beat is never late.
    if (sendMs != 0) output.keepAlive(new byte[] {'\n'}, sendMs * 4 / 5);
  }
}
