package io.letomq.cluster.internal.link;

import java.net.URI;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is wrong with a link, told to the log once however often the link tries again. */
final class LinkErrors {
  private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);

  /** A link that keeps coming and going repeats itself no more often than this. */
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** The other broker writes part of each text, and could make every one different. */
  private static final int MAX_TOLD = 32;

  private static final int MAX_TEXT_LENGTH = 1000;

  private final String label;
  private final LongSupplier nanoClock;
  private final Map<URI, String> latest = new LinkedHashMap<>();
  private final Map<String, Long> toldAtNanos = new HashMap<>();
  private boolean toldOfSuccess;
  private volatile @Nullable String summary;

  LinkErrors(String label, LongSupplier nanoClock) {
    this.label = label;
    this.nanoClock = nanoClock;
  }

  /** The latest error at each URL, or null while the link works. May be asked from any thread. */
  @Nullable String summary() {
    return summary;
  }

  /** Returns whether it was news. */
  boolean failed(URI url, String why) {
    String text =
        url
            + ": "
            + why.substring(0, Math.min(why.length(), MAX_TEXT_LENGTH))
                .replaceAll("\\p{Cntrl}", " ");
    latest.put(url, text);
    summary = String.join(" ", latest.values());
    long now = nanoClock.getAsLong();
    if (toldOfSuccess || toldAtNanos.size() == MAX_TOLD)
      toldAtNanos.values().removeIf(toldAt -> now - toldAt >= QUIET_NANOS);
    if (toldAtNanos.size() == MAX_TOLD || toldAtNanos.putIfAbsent(text, now) != null) return false;
    toldOfSuccess = false;
    LOG.warn("{} has no link to {} Its messages wait, and it keeps trying.", label, text);
    return true;
  }

  void works(URI url) {
    latest.clear();
    summary = null;
    if (!toldOfSuccess) LOG.info("{} is linked to {}", label, url);
    toldOfSuccess = true;
  }
}
